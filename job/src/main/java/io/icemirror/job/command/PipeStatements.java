package io.icemirror.job.command;

import io.icemirror.files.admin.PipeAdmin;
import io.icemirror.job.config.MirrorConfig;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.session.RowSink;
import io.icemirror.targetsql.tables.SqlTableCatalog;
import java.util.function.Consumer;

/** The statements that pipes carry out. It opens the log, so it is made only when one comes. */
final class PipeStatements implements PipeAdmin.Session, AutoCloseable {
  private final Statements statements;
  private final Consumer<String> warnings;
  private final PipeAdmin admin;

  PipeStatements(MirrorConfig config, Statements statements, Consumer<String> warnings) {
    this.statements = statements;
    this.warnings = warnings;
    admin =
        new PipeAdmin(
            config.name(),
            config.log(),
            config.pipes(),
            config.target(),
            SqlTableCatalog.inSession(config.target().dialect(), this::execute),
            this);
  }

  PipeAdmin admin() {
    return admin;
  }

  private void execute(SqlText statement, RowSink sink) throws InterruptedException {
    statements.session().execute(statement, sink);
  }

  @Override
  public boolean release() {
    statements.rest();
    return !statements.inTransaction();
  }

  @Override
  public void warn(String message) {
    warnings.accept(message);
  }

  @Override
  public void close() {
    admin.close();
  }
}
