package io.icemirror.files.load;

import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.files.format.BadData;
import io.icemirror.files.format.Cell;
import io.icemirror.files.format.WantedColumns;
import io.icemirror.files.model.TableColumn;
import io.icemirror.files.table.Evolution;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the types of the columns that schema evolution adds: the narrowest that holds every value.
 */
final class Inference {
  private static final int MOST_COLUMNS = 100;
  private static final ValueType TEXT = ValueType.of(Kind.STRING);

  /** The name as first spelled and the type so far, by the name's loose form. */
  private final Map<String, TableColumn> added = new LinkedHashMap<>();

  private final Set<String> relaxed = new LinkedHashSet<>();

  /** A column that has only NULLs is not added: its type is still open. */
  void see(String name, Cell cell) {
    if (!cell.isNull() && !name.isBlank()) {
      add(TableColumn.of(name, typeOf(cell)));
      if (added.size() > MOST_COLUMNS) {
        throw BadData.inFile(
            "The file would add more than " + MOST_COLUMNS + " columns, which is the limit.");
      }
    }
  }

  void relax(String column) {
    relaxed.add(column);
  }

  void addAll(Inference other) {
    other.added.values().forEach(this::add);
    relaxed.addAll(other.relaxed);
  }

  boolean isEmpty() {
    return added.isEmpty() && relaxed.isEmpty();
  }

  Evolution evolution() {
    return new Evolution(List.copyOf(added.values()), List.copyOf(relaxed));
  }

  private void add(TableColumn column) {
    added.merge(
        WantedColumns.loose(column.name()),
        column,
        (one, other) -> TableColumn.of(one.name(), wider(one.requireType(), other.requireType())));
  }

  private static ValueType wider(ValueType one, ValueType other) {
    Set<Kind> kinds = EnumSet.of(one.kind(), other.kind());
    return one.equals(other)
        ? one
        : kinds.equals(EnumSet.of(Kind.LONG, Kind.DOUBLE)) ? ValueType.of(Kind.DOUBLE) : TEXT;
  }

  private static ValueType typeOf(Cell cell) {
    Object value = cell.get();
    if (cell.kind() == Cell.Kind.NUMBER || cell.kind() == Cell.Kind.FIELD) {
      // Leading zeros make a code, and too many digits a value that only text keeps.
      String text = cell.text();
      return text.matches("-?(0|[1-9][0-9]{0,17})")
          ? ValueType.of(Kind.LONG)
          : text.matches("-?(0|[1-9][0-9]{0,14})(?=[.eE])(\\.[0-9]{1,17})?([eE][+-]?[0-9]{1,2})?")
              ? ValueType.of(Kind.DOUBLE)
              : TEXT;
    } else if (value instanceof BigDecimal decimal) {
      return decimal.precision() <= 38 && decimal.scale() >= 0 && decimal.scale() <= 37
          ? ValueType.decimal(38, decimal.scale())
          : TEXT;
    } else if (value instanceof Number) {
      return ValueType.of(value instanceof Long ? Kind.LONG : Kind.DOUBLE);
    } else if (value instanceof Map || value instanceof List) {
      return ValueType.of(Kind.JSON);
    }
    Map<Class<?>, Kind> kinds =
        Map.of(
            Boolean.class,
            Kind.BOOLEAN,
            LocalDate.class,
            Kind.DATE,
            LocalTime.class,
            Kind.TIME,
            LocalDateTime.class,
            Kind.TIMESTAMP,
            Instant.class,
            Kind.TIMESTAMPTZ,
            byte[].class,
            Kind.BINARY);
    return value == null ? TEXT : ValueType.of(kinds.getOrDefault(value.getClass(), Kind.STRING));
  }
}
