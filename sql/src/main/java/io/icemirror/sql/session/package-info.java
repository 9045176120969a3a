/**
 * One user's session. Whoever runs users' statements does it through a {@link
 * io.icemirror.sql.session.SqlSession}: the command line, and each run of a task.
 *
 * <p>The session asks its router for a handler, and gives a statement that none takes to the
 * target. Handlers come from the target (streams and tasks, where they are not its own) and from
 * each {@link io.icemirror.sql.session.StatementProvider} (pipes), so those modules need not know
 * each other.
 */
@NullMarked
package io.icemirror.sql.session;

import org.jspecify.annotations.NullMarked;
