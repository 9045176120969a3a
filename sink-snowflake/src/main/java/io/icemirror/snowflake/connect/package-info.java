/** Logins and sessions, and which objects a database has. */
@NullMarked
package io.icemirror.snowflake.connect;

import org.jspecify.annotations.NullMarked;
