/** The one JDBC helper of the SQL targets. */
@NullMarked
package io.icemirror.targetsql.jdbc;

import org.jspecify.annotations.NullMarked;
