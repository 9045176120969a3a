/** Looks at and alters the user's own tables, for sources that load them. */
@NullMarked
package io.icemirror.targetsql.tables;

import org.jspecify.annotations.NullMarked;
