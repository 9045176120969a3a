/** Says why a statement failed, in a form that a program can act on. */
@NullMarked
package io.icemirror.sql.error;

import org.jspecify.annotations.NullMarked;
