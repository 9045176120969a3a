/**
 * The clauses that belong to pipes, in Snowflake's spelling: COPY, file formats, expressions and
 * types. Whatever a pipe cannot do is refused here by name, so that it never turns up later as a
 * file that fails.
 */
@NullMarked
package io.icemirror.files.grammar;

import org.jspecify.annotations.NullMarked;
