package io.icemirror.postgres.schema;

import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.config.Pin;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.values.TypeMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the pins that do not suit their columns. */
public final class PinCheck {
  private PinCheck() {}

  /**
   * Returns why a table's pins refuse it, with the remedy; empty if they are in order.
   *
   * @param before what the log remembers of the table, if anything
   */
  public static Optional<String> refusal(
      SourceConfig config, TargetLimits limits, SourceTable table, @Nullable Origin before) {
    List<TableName> tableNames = new ArrayList<>(before == null ? List.of() : before.tableNames());
    tableNames.add(table.tableName());
    ColumnRules rules = ColumnRules.of(config, tableNames);
    for (Attribute column : rules.pins().isEmpty() ? List.<Attribute>of() : table.liveColumns()) {
      Origin.Track track = before == null ? null : before.tracks().get(column.number());
      List<String> names = new ArrayList<>(track == null ? List.of() : track.names());
      names.add(column.name());
      Pin pin = rules.admits(names) && !rules.hashes(names) ? rules.pin(names).orElse(null) : null;
      if (pin != null && TypeMapping.pinned(column.type(), pin.type(), limits).isEmpty()) {
        return Optional.of(
            ("Column %s cannot be pinned to %s%s. Pin text, its own type or, for a number, double or decimal(p,s);"
                    + " or remove it from types. Then restart the job.")
                .formatted(
                    column.name(),
                    pin,
                    pin.scale() > limits.maxScale()
                        ? ", since the target has at most %d decimals".formatted(limits.maxScale())
                        : ""));
      }
    }
    return Optional.empty();
  }
}
