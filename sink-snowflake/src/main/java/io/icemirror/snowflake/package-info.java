/** The Snowflake target. It has been run only against a stand-in, never against the service. */
@NullMarked
package io.icemirror.snowflake;

import org.jspecify.annotations.NullMarked;
