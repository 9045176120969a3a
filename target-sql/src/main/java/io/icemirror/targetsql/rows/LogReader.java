package io.icemirror.targetsql.rows;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.MetaColumn;
import java.util.List;

/** How a target reaches the rows of log files. */
@FunctionalInterface
public interface LogReader {
  /**
   * Returns a SELECT of all rows of the files, which are of one table and each hold all the fields.
   * It has every {@link MetaColumn} under its name and each field under its {@link
   * Column#physicalName}, both spelled by {@link Dialect#name} and typed by {@link Dialect#type}.
   */
  String select(int table, List<Column> fields, List<LogFile> files);
}
