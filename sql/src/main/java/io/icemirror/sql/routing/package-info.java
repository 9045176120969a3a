/** Decides who carries out a statement: one of the registered handlers, or else the target. */
@NullMarked
package io.icemirror.sql.routing;

import org.jspecify.annotations.NullMarked;
