/** Runs users' statements. */
@NullMarked
package io.icemirror.sql.session;

import org.jspecify.annotations.NullMarked;
