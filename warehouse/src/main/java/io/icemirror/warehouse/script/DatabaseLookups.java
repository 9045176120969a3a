package io.icemirror.warehouse.script;

import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Token;
import io.icemirror.warehouse.catalog.NameResolver;
import io.icemirror.warehouse.catalog.Relation;
import io.icemirror.warehouse.delta.MirrorAccess;
import io.icemirror.warehouse.streams.PastClause;
import io.icemirror.warehouse.streams.StreamReads;
import io.icemirror.warehouse.tasks.TaskHistory;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives the phrases of one statement their meaning, in its transaction. */
final class DatabaseLookups implements Translator.Lookups {
  private final DuckDbConnection db;
  private final MirrorAccess mirror;
  private final StreamReads reads;
  private final Map<String, String> variables;
  private final Effect effect;
  private final boolean storesStreams;
  private final StringBuilder answers = new StringBuilder();

  DatabaseLookups(
      DuckDbConnection db,
      MirrorAccess mirror,
      StreamReads reads,
      Map<String, String> variables,
      Effect effect) {
    this.db = db;
    this.mirror = mirror;
    this.reads = reads;
    this.variables = variables;
    this.effect = effect;
    this.storesStreams = db.inTransaction() || effect.consumes();
  }

  String translate(SqlText expression) {
    return Translator.translate(expression, this).text();
  }

  @Override
  public Optional<String> variable(Token name) {
    if (effect == Effect.PREPARES) {
      return Optional.empty();
    }
    String value = variables.get(name.upper());
    if (value == null) {
      throw DuckDbConnection.refusal(
          "Session variable %s does not exist (line %d, column %d). SET it in the same script."
              .formatted(name.text(), name.line(), name.column()));
    }
    return Optional.of(value);
  }

  @Override
  public Optional<String> past(List<Token> table, PastClause clause) {
    List<String> name = NameResolver.of(table);
    Optional<Relation> relation = new NameResolver(db).find(name);
    if (relation.isEmpty() && clause.changes()) {
      throw DuckDbConnection.refusal(
          "The target has no table or view " + String.join(".", name) + ".");
    }
    if (relation.isPresent()) {
      refuseToKeep(table.get(0), clause.changes() ? "CHANGES" : "AT");
    }
    return relation.map(found -> clause.read(db, mirror, found, this::translate));
  }

  @Override
  public void prepareHasData(Token function, String argument) {
    refuseToKeep(function, function.upper());
    String name = db.text("SELECT coalesce(CAST((" + argument + ") AS VARCHAR), 'NULL')");
    answers.append(
        " WHEN " + DuckDbConnection.literal(name) + " THEN " + reads.hasData(name, storesStreams));
    // As a macro, the call keeps its text, and so the result keeps its column's name.
    db.execute(
        "CREATE OR REPLACE TEMP MACRO system$stream_has_data(s) AS CASE s" + answers + " END");
  }

  @Override
  public String taskHistory() {
    new TaskHistory(db).view();
    return DuckDbConnection.SCHEMA + ".task_history";
  }

  /** These phrases are worked out once, so a query that is kept would go on showing the same. */
  private void refuseToKeep(Token at, String phrase) {
    if (effect == Effect.DEFINES || effect == Effect.PREPARES) {
      throw at.unsupported(phrase + " in a view, a macro or a prepared statement");
    }
  }
}
