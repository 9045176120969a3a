package io.icemirror.warehouse.delta;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.targetsql.rows.Dialect;

/** Keeps a change of a column's type from showing in streams as a change of its rows. */
record Retyping(Dialect dialect, TableShape shape) {
  private static final Column.Widening FINITE = new Column.Widening(false, false);

  /**
   * Converts a value of a field that a rewrite has retired, if nothing is lost. Else it is NULL, so
   * that a real change is never hidden.
   */
  String converted(String value, Column former, Column column) {
    ValueType from = former.type();
    if (column.widening() == null || column.type().kind() != Kind.STRING) {
      return converted(value, from, column.type());
    }
    ValueType narrower = shape.field(column.castFrom()).type();
    return from.kind() == Kind.STRING || from.kind() == narrower.kind()
        ? text(value, from)
        : text(converted(value, from, narrower), narrower);
  }

  /**
   * Returns a value's part in its row's id. Consumers keep ids, so a value that the column could
   * hold before it was widened has the text that it had then.
   */
  String identity(String value, Column column) {
    Column first = column;
    while (first.widening() != null) {
      first = shape.field(first.castFrom());
    }
    String type = dialect.type(first.type());
    if (first.id() == column.id()) {
      return WeightedQueries.text(value, type);
    }
    String text = text(value, column.type());
    String narrow = tried(text, value, first.type());
    return "CASE WHEN %s = %s THEN %s ELSE %2$s END"
        .formatted(text(narrow, first.type()), text, WeightedQueries.text(narrow, type));
  }

  /** DuckDB reads neither Postgres's place for the era nor all its intervals by a plain cast. */
  private String tried(String text, String value, ValueType to) {
    if (to.list()) {
      return "TRY_CAST(" + value + " AS " + dialect.type(to) + ")";
    }
    String readable = "regexp_replace(" + text + ", '^([\\d-]+)(.*) BC$', '\\1 (BC)\\2')";
    return "TRY(" + dialect.cast(readable, ValueType.of(Kind.STRING), to) + ")";
  }

  private String converted(String value, ValueType from, ValueType to) {
    if (from.equals(ValueType.of(Kind.STRING))
        && !to.list()
        && (to.kind() == Kind.INTERVAL || to.kind() == Kind.DECIMAL)) {
      // DuckDB does not print values of these types as Postgres did.
      String parsed = tried(value, value, to);
      String trimmed = "regexp_replace(" + value + ", '(\\.\\d*[1-9])0+$|\\.0+$', '\\1')";
      return "CASE WHEN %s = %s THEN %s END".formatted(text(parsed, to), trimmed, parsed);
    }
    return WeightedQueries.converted(value, dialect.type(from), dialect.type(to));
  }

  private String text(String value, ValueType type) {
    return dialect.spelled(value, type, FINITE);
  }
}
