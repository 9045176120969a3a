/** Tries an account with a made-up log, since this target has never met the real service. */
@NullMarked
package io.icemirror.snowflake.selftest;

import org.jspecify.annotations.NullMarked;
