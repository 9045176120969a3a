/** Cuts what users type into statements and tokens, by the lexical rules of a target. */
@NullMarked
package io.icemirror.sql.lex;

import org.jspecify.annotations.NullMarked;
