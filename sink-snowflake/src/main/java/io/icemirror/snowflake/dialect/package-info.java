/** Snowflake's spelling of names, types and expressions. Nothing here sends a statement. */
@NullMarked
package io.icemirror.snowflake.dialect;

import org.jspecify.annotations.NullMarked;
