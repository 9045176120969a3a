package io.icemirror.postgres.schema;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.config.TableSpec;
import java.util.List;
import java.util.stream.Stream;

/**
 * The tables whose column rules and filters pass to another with their rows: those that it inherits
 * from, the parent that it was detached from, and the tables that were attached to it.
 *
 * @param names all that they have, or have had
 */
record InheritedRules(List<TableName> names, List<Origin> origins) {
  static InheritedRules of(SourceTable table, List<Origin> origins) {
    return new InheritedRules(
        Stream.concat(
                table.ancestors().stream(),
                origins.stream().flatMap(origin -> origin.tableNames().stream()))
            .distinct()
            .toList(),
        origins);
  }

  /** Returns those of the names that bring rules which a table's own names do not. */
  List<TableName> namesBeyond(List<TableName> own, SourceConfig config) {
    List<TableSpec> others =
        config.tables().stream()
            .filter(spec -> spec.hasRules() && own.stream().noneMatch(spec.pattern()::matches))
            .toList();
    return names.stream()
        .filter(name -> others.stream().anyMatch(spec -> spec.pattern().matches(name)))
        .toList();
  }

  /** Returns the names that their column of this name has had. */
  Stream<String> namesOf(String column) {
    return origins.stream()
        .flatMap(
            origin ->
                origin.table().liveColumns().stream()
                    .filter(other -> other.name().equals(column))
                    .flatMap(other -> Stream.ofNullable(origin.tracks().get(other.number())))
                    .flatMap(track -> track.names().stream()));
  }
}
