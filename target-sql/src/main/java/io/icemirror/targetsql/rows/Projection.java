package io.icemirror.targetsql.rows;

import com.fasterxml.jackson.databind.node.TextNode;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/** Reads rows of an earlier shape as rows of a later one. */
public final class Projection {
  private Projection() {}

  /**
   * Returns what a column holds in a row that was written under an earlier version.
   *
   * @param stored gives the SQL for a field of that version
   */
  public static String value(
      Dialect dialect,
      TableShape shape,
      Column column,
      int version,
      Function<Column, String> stored) {
    List<Column> lineage = shape.lineage(column, version);
    Column first = lineage.get(0);
    if (first.storedIn(version)) {
      return cast(dialect, stored.apply(first), lineage);
    }
    if (version < first.since() && first.initial() != null) {
      return cast(dialect, dialect.constant(first.initial(), first.type()), lineage);
    }
    return nothing(dialect, column.type());
  }

  /**
   * Returns the fields that history shows as columns: the current ones, then the retired ones. One
   * that was widened is not among them, since its successor shows all its values exactly.
   */
  public static List<Column> shownInHistory(TableShape shape) {
    List<Column> fields = shape.fields();
    List<Integer> widened =
        fields.stream().filter(field -> field.widening() != null).map(Column::castFrom).toList();
    return fields.stream().filter(field -> !widened.contains(field.id())).toList();
  }

  /** Returns a typed null. */
  public static String nothing(Dialect dialect, ValueType type) {
    return "CAST(NULL AS " + dialect.type(type) + ")";
  }

  /**
   * A number goes straight past a decimal that was widened again. A snapshot's file can be logged
   * long after it was written, so only the newest type is sure to hold its values.
   */
  private static String cast(Dialect dialect, String value, List<Column> lineage) {
    String result = value;
    ValueType type = lineage.get(0).type();
    for (int i = 1; i < lineage.size(); i++) {
      Column field = lineage.get(i);
      boolean widenedAgain = i + 1 < lineage.size() && lineage.get(i + 1).widening() != null;
      if (!(widenedAgain && type.kind() == Kind.DECIMAL && field.type().kind() == Kind.DECIMAL)) {
        result = castOnce(dialect, result, type, field);
        type = field.type();
      }
    }
    return result;
  }

  private static String castOnce(Dialect dialect, String value, ValueType from, Column field) {
    ValueType to = field.type();
    Column.Widening widening = field.widening();
    if (widening != null && to.kind() == Kind.STRING) {
      return dialect.spelled(value, from, widening);
    }
    if (widening != null && from.kind() == Kind.DECIMAL && to.kind() == Kind.DECIMAL) {
      return rescaled(dialect, value, from, to);
    }
    return dialect.cast(value, from, to);
  }

  /**
   * A number that does not fit becomes null, and is never rounded. Only history from a log of
   * format 1 can hold one, since nothing measured its digits.
   */
  private static String rescaled(Dialect dialect, String value, ValueType from, ValueType to) {
    if (to.list()) {
      return dialect.mapped(
          value, element -> rescaled(dialect, element, from.element(), to.element()));
    }
    StringJoiner fits = new StringJoiner(" AND ").setEmptyValue("TRUE");
    int wholeDigits = to.precision() - to.scale();
    if (wholeDigits < from.precision() - from.scale()) {
      String bound = dialect.constant(TextNode.valueOf("1" + "0".repeat(wholeDigits)), from);
      fits.add("ABS(" + value + ") < " + bound);
    }
    if (to.scale() < from.scale()) {
      fits.add("TRUNC(%s, %d) = %1$s".formatted(value, to.scale()));
    }
    return dialect.cast("CASE WHEN " + fits + " THEN " + value + " END", from, to);
  }
}
