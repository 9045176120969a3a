package io.icemirror.postgres.schema;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableShape;
import io.icemirror.postgres.config.SourceConfig;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells the columns that a rule leaves out of the log from those that it merely lacks. */
public final class Omissions {
  private Omissions() {}

  /** Returns whether the rules for these very names leave a column out. */
  public static boolean isRuledOut(TableName table, String column, SourceConfig config) {
    return !ColumnRules.of(config, List.of(table)).admits(List.of(column));
  }

  /** Returns those of a source table's columns that are neither in its shape nor ruled out. */
  public static List<String> withoutRule(
      List<String> columns, TableShape shape, Origin origin, SourceConfig config) {
    ColumnRules rules = ColumnRules.of(config, origin.tableNames());
    Set<String> explained = new HashSet<>();
    shape.columns().stream().map(Column::sourceName).forEach(explained::add);
    for (Origin.Track track : origin.tracks().values()) {
      // A rule follows a column through renames, and no column gets in by taking a listed name.
      if (!rules.admits(track.names()) || !rules.admits(track.names().subList(0, 1))) {
        explained.addAll(track.names());
      }
    }
    return columns.stream()
        .filter(name -> !explained.contains(name) && rules.admits(List.of(name)))
        .toList();
  }
}
