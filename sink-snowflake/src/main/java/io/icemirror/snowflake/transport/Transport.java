package io.icemirror.snowflake.transport;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MetaColumn;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.ValueType;
import io.icemirror.snowflake.dialect.Quoting;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Makes the rows of log files readable in Snowflake. */
public interface Transport {
  /**
   * The files of one table that an apply or refresh reads.
   *
   * @param kept the ids of those that the views go on reading
   * @param versions whether some have {@link Column#DATA_VERSION}
   */
  record Need(
      int table, TableShape shape, Collection<LogFile> files, Set<Long> kept, boolean versions) {
    /** Returns the fields that the table's log relation must have. */
    List<Column> fields() {
      return versions
          ? Stream.concat(shape.fields().stream(), Stream.of(Column.DATA_VERSION)).toList()
          : shape.fields();
    }
  }

  /** Returns the table or view of a table's log rows, which has the {@link #columns}. */
  TableName relation(int table);

  /**
   * Does what cannot be done in a transaction.
   *
   * @param fenced runs DML in a transaction of its own, unless another job has taken over
   */
  void prepare(Lake lake, LogState log, List<Need> needs, Consumer<Runnable> fenced);

  /** In the transaction: makes the files readable, and checks their row counts. */
  void load(Need need);

  /** In the transaction, last: gives up the rows that no view reads. */
  void release(Need need);

  /** A column of a log relation, under its exact name. */
  public record LogColumn(int id, String parquetName, ValueType type) {
    public String name() {
      return Quoting.fold(parquetName);
    }
  }

  static List<LogColumn> columns(Collection<Column> fields) {
    return Stream.concat(
            Stream.of(MetaColumn.values())
                .map(meta -> new LogColumn(meta.id(), meta.columnName(), meta.type())),
            fields.stream()
                .map(field -> new LogColumn(field.id(), field.physicalName(), field.type())))
        .distinct()
        .toList();
  }

  /** Refuses a file of which Snowflake has read another number of rows than the meta log lists. */
  static void requireRows(LogFile file, long found) {
    if (found != file.rows()) {
      throw new MirrorException(
          MirrorException.Kind.NEEDS_ACTION,
          "Snowflake read %d rows of %s, but the meta log lists %d. Nothing was applied. If that stays so, run icemirror resnapshot on its table."
              .formatted(found, file.path(), file.rows()));
    }
  }
}
