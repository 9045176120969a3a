package io.icemirror.snowflake.selftest;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.Comments;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.storage.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A table of the self-test. Its first column is a number that tells its rows apart.
 *
 * @param rows values in the form of {@link Column#initial}
 */
record Sample(int id, TableShape shape, List<JsonNode> rows) {
  private static final ValueType TEXT = ValueType.of(Kind.STRING);
  private static final String SCALARS =
      """
      [["1", "true", "-32768", "2147483647", "-9223372036854775808", "0.1", "0.30000000000000004",
        "99999999999999999999999999999.999999999", "0001-01-01", "23:59:59.999999",
        "9999-12-31 23:59:59.999999", "1582-10-10 12:00:00.000001+00", "it's \\\\N \\u00e9\\ud83d\\ude00\\n", "00ff5c"],
       ["2", "false", "0", "0", "0", "NaN", "-0.0", "-0.000000001", "2024-02-29", "00:00:00",
        "1969-12-31 23:59:59.5", "2024-03-10 10:30:00+00", "", ""],
       ["3", null, null, null, null, "-Infinity", null, null, null, null, null, null, "\\\\N", null]]""";
  private static final String DOCUMENTS =
      """
      [["1", "123e4567-e89b-12d3-a456-426614174000", "{\\"a\\": 1,  \\"a\\": 2}", "{\\"a\\": [1.5, null, \\"x\\"]}"],
       ["2", "00000000-0000-0000-0000-000000000000", "null", "null"],
       ["3", null, null, null]]""";
  private static final String LISTS =
      """
      [["1", ["1", null], ["a\\"b", null, ""], ["0.1", "NaN"], ["1234567890123456789.25"],
        ["2024-01-02 03:04:05.000006+00"], ["00ff"]],
       ["2", [], [], [], [], [], []],
       ["3", null, null, null, null, null, null]]""";
  private static final String WIDENED_LISTS =
      """
      [["1", "{1,NULL}", "{\\"a\\\\\\"b\\",NULL,\\"\\"}", ["0.1", "NaN"], ["1234567890123456789.25"],
        "{\\"2024-01-02 03:04:05.000006+00\\"}", "{\\"\\\\\\\\x00ff\\"}"],
       ["2", "{}", "{}", [], [], "{}", "{}"]]""";

  /** Returns tables without keys that between them hold every kind of value, and its extremes. */
  static List<Sample> ofEveryType(String schema) {
    return List.of(
        keyless(
            1,
            new TableName(schema, "scalars"),
            SCALARS,
            types(
                Kind.BOOLEAN,
                Kind.SMALLINT,
                Kind.INT,
                Kind.LONG,
                Kind.FLOAT,
                Kind.DOUBLE,
                Kind.DECIMAL,
                Kind.DATE,
                Kind.TIME,
                Kind.TIMESTAMP,
                Kind.TIMESTAMPTZ,
                Kind.STRING,
                Kind.BINARY)),
        keyless(
            2,
            new TableName(schema, "documents"),
            DOCUMENTS,
            types(Kind.UUID, Kind.JSON, Kind.JSONB)),
        keyless(
            3,
            new TableName(schema, "lists"),
            LISTS,
            types(Kind.INT, Kind.STRING, Kind.DOUBLE, Kind.DECIMAL, Kind.TIMESTAMPTZ, Kind.BINARY)
                .map(ValueType::asList)));
  }

  /** Returns a table with a key, whose updates may leave a long text out. */
  static Sample keyed(String schema) {
    TableName name = new TableName(schema, "keyed");
    List<Column> columns =
        List.of(
            Column.of(100, "id", ValueType.of(Kind.INT)),
            Column.of(102, "note", ValueType.of(Kind.STRING)),
            Column.of(104, "amount", ValueType.of(Kind.INT)),
            Column.of(106, "seen", ValueType.of(Kind.TIMESTAMP)));
    return new Sample(
            4,
            new TableShape(
                1, name, name, columns, List.of(), List.of(100), 1, false, 107, List.of()),
            List.of())
        .with(
            """
            [["1", "one", "10", "2024-01-01 01:00:00"], ["2", "two", "20", null]]""");
  }

  /** Returns {@link #keyed} renamed, with two names swapped, two types changed and a new column. */
  Sample reshaped() {
    TableName name = new TableName(shape.target().schema(), "Keyed \"again\"");
    List<Column> old = shape.columns();
    List<Column> columns =
        List.of(
            old.get(0),
            old.get(1).named("amount", "amount"),
            new Column(108, 104, "note", "note", ValueType.of(Kind.LONG), 2, 0, null, 104),
            new Column(110, 106, "seen", "seen", ValueType.of(Kind.TIMESTAMPTZ), 2, 0, null, 106),
            new Column(
                112,
                112,
                "since",
                "since",
                ValueType.of(Kind.DATE),
                2,
                0,
                Json.tree("2020-02-02"),
                0));
    List<Column> retired = List.of(old.get(2).retiredAt(2), old.get(3).retiredAt(2));
    return new Sample(
        id,
        new TableShape(2, name, name, columns, retired, shape.key(), 1, false, 113, List.of()),
        rows);
  }

  /**
   * Returns the scalars with their decimals, dates and times as text, which leaves the rows alike.
   */
  Sample widenedScalars() {
    Set<Kind> kinds = Set.of(Kind.DECIMAL, Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    return widened(type -> kinds.contains(type.kind()) ? TEXT : type);
  }

  /** Returns the lists as text, but the decimals with more places and the floats as they are. */
  Sample widenedLists() {
    List<JsonNode> texts = with(WIDENED_LISTS).rows();
    return widened(
            type -> {
              if (type.kind() == Kind.DECIMAL) {
                return ValueType.decimal(38, 15).asList();
              }
              return type.list() && type.kind() != Kind.DOUBLE ? TEXT : type;
            })
        .with(rows.stream().map(row -> texts.get(row.get(0).asInt() - 1)).toList());
  }

  /** The table and its first column also get a comment. */
  private Sample widened(UnaryOperator<ValueType> wider) {
    List<Column> columns = new ArrayList<>();
    List<Column> retired = new ArrayList<>();
    for (Column old : shape.columns()) {
      ValueType type = wider.apply(old.type());
      if (type.equals(old.type())) {
        columns.add(old);
      } else {
        int field = shape.lastFieldId() + 1 + 2 * retired.size();
        Column.Widening ends = new Column.Widening(false, false);
        columns.add(
            new Column(
                field, old.slot(), old.name(), old.name(), type, 2, 0, null, old.id(), ends));
        retired.add(old.retiredAt(2));
      }
    }
    TableName name = shape.target();
    int last = shape.lastFieldId() + 2 * retired.size();
    Comments comments = new Comments("It's widened", Map.of(Column.FIRST_ID, "A number"));
    return new Sample(
        id,
        new TableShape(
            2, name, name, columns, retired, List.of(), 1, true, last, List.of(), comments),
        rows);
  }

  /** Returns the table with the rows of a JSON array. */
  Sample with(String json) {
    return with(List.of(Json.read(json, JsonNode[].class)));
  }

  Sample with(List<JsonNode> newRows) {
    return new Sample(id, shape, newRows);
  }

  private static Stream<ValueType> types(Kind... kinds) {
    return Stream.of(kinds)
        .map(k -> k == Kind.DECIMAL ? ValueType.decimal(38, 9) : ValueType.of(k));
  }

  private static Sample keyless(int id, TableName name, String rows, Stream<ValueType> types) {
    List<Column> columns = new ArrayList<>();
    columns.add(Column.of(Column.FIRST_ID, "id", ValueType.of(Kind.INT)));
    types.forEach(
        type ->
            columns.add(
                Column.of(
                    Column.FIRST_ID + 2 * columns.size(),
                    "a_" + type.kind().name().toLowerCase(Locale.ROOT),
                    type)));
    return new Sample(id, TableShape.of(name, columns, List.of()), List.of()).with(rows);
  }
}
