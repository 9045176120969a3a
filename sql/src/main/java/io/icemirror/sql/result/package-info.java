/** What a statement returns: typed columns, rows, and a count of changed rows. */
@NullMarked
package io.icemirror.sql.result;

import org.jspecify.annotations.NullMarked;
