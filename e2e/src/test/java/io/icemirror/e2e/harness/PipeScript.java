package io.icemirror.e2e.harness;

import io.icemirror.core.runtime.Clock;
import io.icemirror.files.admin.PipeAdmin;
import io.icemirror.files.grammar.Claims;
import io.icemirror.operators.common.MirrorSpec;
import io.icemirror.sql.lex.Splitter;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.session.RowSink;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import io.icemirror.targetsql.tables.SqlTableCatalog;
import java.util.List;

/**
 * Runs statements of pipes and of the target, as {@code icemirror sql} does, and drops their
 * results.
 */
public final class PipeScript implements PipeAdmin.Session, RowSink {
  private final SqlTarget target;

  private PipeScript(SqlTarget target) {
    this.target = target;
  }

  public static void run(MirrorSpec spec, String script) throws InterruptedException {
    try (SqlTarget target =
        TestMirror.sqlTarget(spec).create(spec.name(), spec.log(), Clock.SYSTEM)) {
      PipeScript session = new PipeScript(target);
      try (PipeAdmin admin =
          new PipeAdmin(
              spec.name(),
              spec.log(),
              spec.pipes(),
              TestMirror.sqlTarget(spec),
              SqlTableCatalog.inSession(TestMirror.sqlTarget(spec).dialect(), session::execute),
              session)) {
        for (SqlText statement : new Splitter(Syntax.SNOWFLAKE).split(SqlText.of(script))) {
          if (Claims.claims(statement, TestMirror.sqlTarget(spec).syntax())) {
            admin.execute(statement, session);
          } else {
            session.execute(statement, session);
          }
        }
      }
    }
  }

  private void execute(SqlText statement, RowSink sink) throws InterruptedException {
    try (SqlSession session = target.openSql()) {
      session.execute(statement, sink);
    }
  }

  @Override
  public boolean release() {
    return true;
  }

  @Override
  public void warn(String message) {
    throw new AssertionError(message);
  }

  @Override
  public void begin(List<Field> fields) {}

  @Override
  public void row(List<Object> values) {}

  @Override
  public void end() {}
}
