package io.icemirror.testkit.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes shapes and their next versions, as capture would. */
final class HandShapes {
  private HandShapes() {}

  static TableShape parse(TableName name, String... definitions) {
    List<Column> columns = new ArrayList<>();
    List<Integer> key = new ArrayList<>();
    for (String definition : definitions) {
      String[] words = definition.split(" ", -1);
      int id = Column.FIRST_ID + 2 * columns.size();
      Column column = Column.of(id, words[0], type(words[1]));
      columns.add(words[0].equals(Column.PARTITION) ? column.named(words[0], null) : column);
      if (words.length > 2) {
        key.add(id);
      }
    }
    return TableShape.of(name, columns, key);
  }

  static ValueType type(String kind) {
    if (kind.endsWith("[]")) {
      return type(kind.substring(0, kind.length() - 2)).asList();
    }
    if (kind.startsWith("decimal(")) {
      String[] digits = kind.split("\\D+", -1);
      return ValueType.decimal(Integer.parseInt(digits[1]), Integer.parseInt(digits[2]));
    }
    return kind.equals("decimal")
        ? ValueType.decimal(38, 9)
        : ValueType.of(ValueType.Kind.valueOf(kind.toUpperCase(Locale.ROOT)));
  }

  static TableShape added(TableShape shape, String name, String kind, @Nullable Object initial) {
    int id = shape.lastFieldId() + 1;
    JsonNode text = initial == null ? null : TextNode.valueOf(initial.toString());
    List<Column> columns = new ArrayList<>(shape.columns());
    columns.add(new Column(id, id, name, name, type(kind), shape.version() + 1, 0, text, 0));
    return next(shape, columns, shape.retired(), shape.key(), shape.wholeRows());
  }

  static TableShape renamed(TableShape shape, int index, String name) {
    List<Column> columns = new ArrayList<>(shape.columns());
    columns.set(index, columns.get(index).named(name, name));
    return next(shape, columns, shape.retired(), shape.key(), shape.wholeRows());
  }

  static TableShape dropped(TableShape shape, int index) {
    List<Column> columns = new ArrayList<>(shape.columns());
    Column old = columns.remove(index);
    List<Integer> key = shape.key().contains(old.id()) ? List.of() : shape.key();
    return next(shape, columns, retiring(shape, old), key, shape.wholeRows());
  }

  static TableShape retyped(TableShape shape, int index, String kind, boolean byCast) {
    List<Column> columns = new ArrayList<>(shape.columns());
    Column old = columns.get(index);
    int id = shape.lastFieldId() + 1;
    columns.set(
        index,
        new Column(
            id,
            old.slot(),
            old.name(),
            old.sourceName(),
            type(kind),
            shape.version() + 1,
            0,
            null,
            byCast ? old.id() : 0));
    List<Integer> key = shape.key().stream().map(field -> field == old.id() ? id : field).toList();
    return next(shape, columns, retiring(shape, old), key, shape.wholeRows());
  }

  /** The key stays what it was, though it may be another field now. */
  static TableShape widened(TableShape shape, int index, String kind, Column.Widening widening) {
    TableShape retyped = retyped(shape, index, kind, true);
    List<Column> columns = new ArrayList<>(retyped.columns());
    Column cast = columns.get(index);
    columns.set(
        index,
        new Column(
            cast.id(),
            cast.slot(),
            cast.name(),
            cast.sourceName(),
            cast.type(),
            cast.since(),
            0,
            null,
            cast.castFrom(),
            widening));
    return new TableShape(
        retyped.version(),
        shape.source(),
        shape.target(),
        columns,
        retyped.retired(),
        retyped.key(),
        shape.keySince(),
        shape.wholeRows(),
        retyped.lastFieldId(),
        List.of(),
        shape.comments());
  }

  static TableShape next(
      TableShape shape,
      List<Column> columns,
      List<Column> retired,
      List<Integer> key,
      boolean wholeRows) {
    int version = shape.version() + 1;
    return new TableShape(
        version,
        shape.source(),
        shape.target(),
        columns,
        retired,
        key,
        key.equals(shape.key()) ? shape.keySince() : version,
        wholeRows,
        shape.lastFieldId() + 2,
        List.of(),
        shape.comments());
  }

  private static List<Column> retiring(TableShape shape, Column old) {
    return Stream.concat(shape.retired().stream(), Stream.of(old.retiredAt(shape.version() + 1)))
        .toList();
  }
}
