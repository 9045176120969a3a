package io.icemirror.files.store;

import io.icemirror.files.model.ObjectName;
import java.util.Map;
import java.util.Optional;

/** Why Iceberg tables lack files that the ledger has, by each table's {@link ObjectName}. */
public record PublishErrors(Map<String, String> tables) {
  /** The part of the status board. */
  public static final String PART = "pipe-tables";

  public static final PublishErrors NONE = new PublishErrors(Map.of());

  public Optional<String> of(ObjectName table) {
    return Optional.ofNullable(tables.get(table.toString()));
  }
}
