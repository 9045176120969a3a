package io.icemirror.e2e.harness;

import io.icemirror.core.runtime.Clock;
import io.icemirror.files.admin.PipeStatements;
import io.icemirror.operators.common.MirrorSpec;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.result.RowSink;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import java.util.List;

/** Runs a script as {@code icemirror sql} does, and drops its results. */
public final class PipeScript {
  private PipeScript() {}

  public static void run(MirrorSpec spec, String script) {
    try (SqlTarget target =
            TestMirror.sqlTarget(spec).create(spec.name(), spec.log(), Clock.SYSTEM);
        PipeStatements pipes = new PipeStatements(spec.name(), spec.log(), spec.pipes());
        SqlSession session =
            new SqlSession(
                target,
                List.of(pipes),
                warning -> {
                  throw new AssertionError(warning);
                })) {
      session.executeScript(SqlText.of(script), RowSink.DISCARD);
    }
  }
}
