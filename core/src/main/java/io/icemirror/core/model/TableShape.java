package io.icemirror.core.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table's names, columns and key.
 *
 * @param version starts at 1 and goes up with every change
 * @param retired the fields of dropped and retyped columns, which history still shows
 * @param key the fields that identify a row at every moment; empty if rows form a multiset. A
 *     partitioned table's key includes {@link Column#PARTITION}
 * @param keySince the first version that had this key
 * @param wholeRows whether every D row holds the whole old row, not only its key
 * @param lastFieldId the highest id allotted so far
 * @param notes what a user should know about this table, for {@code status}
 * @param comments only of the table and its current columns
 */
public record TableShape(
    int version,
    TableName source,
    TableName target,
    List<Column> columns,
    List<Column> retired,
    List<Integer> key,
    int keySince,
    boolean wholeRows,
    int lastFieldId,
    List<String> notes,
    Comments comments) {
  public TableShape {
    columns = List.copyOf(columns);
    retired = List.copyOf(retired);
    key = List.copyOf(key);
    notes = List.copyOf(notes);
    // A shape of format 1 has no such field.
    comments = Objects.requireNonNullElse(comments, Comments.NONE).limitedTo(columns);
  }

  /** Makes a shape without comments. */
  public TableShape(
      int version,
      TableName source,
      TableName target,
      List<Column> columns,
      List<Column> retired,
      List<Integer> key,
      int keySince,
      boolean wholeRows,
      int lastFieldId,
      List<String> notes) {
    this(
        version,
        source,
        target,
        columns,
        retired,
        key,
        keySince,
        wholeRows,
        lastFieldId,
        notes,
        Comments.NONE);
  }

  /** Returns a first shape with one name in source and target, and whole old rows. */
  public static TableShape of(TableName name, List<Column> columns, List<Integer> key) {
    int last = columns.stream().mapToInt(Column::id).max().orElse(Column.FIRST_ID) + 1;
    return new TableShape(1, name, name, columns, List.of(), key, 1, true, last, List.of());
  }

  /** Returns the current fields, then the retired ones. */
  public List<Column> fields() {
    return Stream.concat(columns.stream(), retired.stream()).toList();
  }

  public Column field(int id) {
    return fields().stream().filter(column -> column.id() == id).findFirst().orElseThrow();
  }

  /** Returns the ids of the current fields. */
  public List<Integer> fieldIds() {
    return columns.stream().map(Column::id).toList();
  }

  public List<Column> keyColumns() {
    return key.stream().map(this::field).toList();
  }

  public Optional<Column> partitionColumn() {
    return columns.stream()
        .filter(column -> column.sourceName() == null && column.name().equals(Column.PARTITION))
        .findFirst();
  }

  /**
   * Returns the fields through which a value of an earlier version reaches a column, oldest first.
   * The last is the column itself.
   */
  public List<Column> lineage(Column column, int earlierVersion) {
    List<Column> lineage = new ArrayList<>(List.of(column));
    while (earlierVersion < lineage.get(0).since() && lineage.get(0).castFrom() != 0) {
      lineage.add(0, field(lineage.get(0).castFrom()));
    }
    return lineage;
  }

  /** Returns the field of an earlier version that a column takes its values from, if any. */
  public Optional<Column> origin(Column column, int earlierVersion) {
    return Optional.of(lineage(column, earlierVersion).get(0))
        .filter(first -> first.storedIn(earlierVersion));
  }

  /** Returns the current field that is the given one, or took over from it by widenings alone. */
  public Optional<Column> widestOf(int fieldId) {
    for (Column column : columns) {
      Column step = column;
      while (step.id() != fieldId && step.widening() != null) {
        step = field(step.castFrom());
      }
      if (step.id() == fieldId) {
        return Optional.of(column);
      }
    }
    return Optional.empty();
  }

  /** Returns whether rows with these fields give every current field, but for widenings. */
  public boolean isGivenBy(List<Integer> fields) {
    List<Integer> current = fieldIds();
    return current.equals(fields)
        || current.equals(
            fields.stream().map(id -> widestOf(id).map(Column::id).orElse(0)).toList());
  }

  /** Returns the next version, which differs only in its name in the target. */
  public TableShape withTarget(TableName name) {
    return withNames(source, name);
  }

  /** Returns the next version, which differs only in its names. */
  public TableShape withNames(TableName inSource, TableName inTarget) {
    return new TableShape(
        version + 1,
        inSource,
        inTarget,
        columns,
        retired,
        key,
        keySince,
        wholeRows,
        lastFieldId,
        notes,
        comments);
  }

  /** Returns the same version with other comments. */
  public TableShape withComments(Comments others) {
    return new TableShape(
        version,
        source,
        target,
        columns,
        retired,
        key,
        keySince,
        wholeRows,
        lastFieldId,
        notes,
        others);
  }
}
