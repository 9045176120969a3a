package io.icemirror.postgres.schema;

import io.icemirror.core.model.TableName;
import io.icemirror.postgres.config.Pin;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.config.TableSpec;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The settings that apply to one table's columns, from every item that matches any of its names.
 *
 * @param pins of several for one column, that of the first item with no wildcard, or else the first
 */
record ColumnRules(
    List<String> allowed, Set<String> excluded, Map<String, Pin> pins, Set<String> hashed) {
  static ColumnRules of(SourceConfig config, List<TableName> names) {
    List<TableSpec> specs =
        config.tables().stream()
            .filter(spec -> names.stream().anyMatch(spec.pattern()::matches))
            .toList();
    Map<String, Pin> pins = new TreeMap<>();
    specs.stream()
        .sorted(Comparator.comparing(spec -> spec.pattern().hasWildcard()))
        .forEach(spec -> spec.types().forEach(pins::putIfAbsent));
    return new ColumnRules(
        List.copyOf(union(specs, TableSpec::columns)),
        union(specs, TableSpec::excludeColumns),
        pins,
        union(specs, TableSpec::hashColumns));
  }

  private static Set<String> union(
      List<TableSpec> specs, Function<TableSpec, List<String>> setting) {
    return specs.stream()
        .flatMap(spec -> setting.apply(spec).stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Returns whether a column that has had these names may be mirrored. */
  boolean admits(List<String> names) {
    return Collections.disjoint(names, excluded)
        && (allowed.isEmpty() || !Collections.disjoint(names, allowed));
  }

  /** Returns the pin under the latest of a column's names that has one. */
  Optional<Pin> pin(List<String> names) {
    return names.stream().map(pins::get).filter(Objects::nonNull).reduce((earlier, later) -> later);
  }

  boolean hashes(List<String> names) {
    return !Collections.disjoint(names, hashed);
  }

  /** Returns every column name in the rules. */
  List<String> names() {
    return Stream.of(allowed, excluded, pins.keySet(), hashed)
        .flatMap(Collection::stream)
        .distinct()
        .toList();
  }
}
