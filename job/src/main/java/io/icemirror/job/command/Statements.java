package io.icemirror.job.command;

import io.icemirror.files.grammar.Claims;
import io.icemirror.job.config.MirrorConfig;
import io.icemirror.sql.lex.Splitter;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.session.RowSink;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a user's statements. The target and the log are each opened when one needs them. */
final class Statements implements AutoCloseable {
  private final SqlTarget target;
  private final Splitter splitter;
  private final RowSink results;
  private final MirrorConfig config;
  private final Consumer<String> warnings;
  private @Nullable SqlSession session;
  private @Nullable PipeStatements pipes;

  Statements(MirrorConfig config, RowSink results, Consumer<String> warnings) {
    this.config = config;
    this.warnings = warnings;
    Syntax syntax = config.target().syntax();
    this.target = config.createTarget();
    this.splitter = new Splitter(syntax, head -> Claims.byHead(head) ? Syntax.SNOWFLAKE : syntax);
    this.results = results;
  }

  /** Runs the statements in order, until one fails. */
  void run(SqlText script) throws InterruptedException {
    for (SqlText statement : splitter.split(script)) {
      execute(statement);
    }
  }

  private void execute(SqlText statement) throws InterruptedException {
    if (Claims.claims(statement, config.target().syntax())) {
      pipes().admin().execute(statement, results);
    } else {
      SqlText plain =
          Claims.mayAskStatus(statement)
              ? pipes().admin().withPipeStatus(statement, config.target().syntax())
              : statement;
      session().execute(plain, results);
    }
  }

  SqlSession session() throws InterruptedException {
    if (session == null) {
      session = target.openSql();
    }
    return session;
  }

  private PipeStatements pipes() {
    if (pipes == null) {
      pipes = new PipeStatements(config, this, warnings);
    }
    return pipes;
  }

  /** Returns whether every statement in the text has its semicolon. */
  boolean isComplete(String text) {
    return splitter.isComplete(text);
  }

  boolean inTransaction() {
    return session != null && session.inTransaction();
  }

  /** Gives the target back, unless a transaction is open. DuckDB admits one process at a time. */
  void rest() {
    if (session != null && session.blocksOthers() && !session.inTransaction()) {
      session.close();
      session = null;
    }
  }

  @Override
  public void close() {
    PipeStatements opened = pipes;
    try (target;
        opened) {
      if (session != null) {
        session.close();
      }
    }
  }
}
