package io.icemirror.targetsql.rows;

import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.plan.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Changes that can be netted against one another, as SELECTs in the form of {@link LogSql#rows}.
 *
 * @param inserts holds at least the I rows
 * @param deletes holds at least the D rows; null if there are none
 * @param carried the columns whose values an update may have left out
 */
record Changes(String inserts, @Nullable String deletes, boolean byKey, Set<Integer> carried) {
  /**
   * Returns the changes as steps to take in order. Those from before the table had its key cannot
   * go by it, and those from after may lack whole old rows.
   */
  static List<Changes> of(
      LogSql log, int table, TableShape shape, List<Slice> slices, boolean byKey) {
    Map<Boolean, List<Slice>> phases =
        slices.stream()
            .collect(
                Collectors.partitioningBy(
                    slice -> byKey && slice.file().shapeVersion() >= shape.keySince()));
    List<Changes> steps = new ArrayList<>();
    new TreeMap<>(phases)
        .forEach(
            (keyed, members) -> {
              List<Slice> inserting = having(members, file -> file.rows() > file.deletes());
              List<Slice> deleting = having(members, file -> file.deletes() > 0);
              if (!members.isEmpty()) {
                steps.add(
                    new Changes(
                        log.rows(table, shape, inserting),
                        deleting.isEmpty() ? null : log.rows(table, shape, deleting),
                        keyed,
                        LogSql.carried(shape, members)));
              }
            });
    return steps;
  }

  private static List<Slice> having(List<Slice> slices, Predicate<LogFile> test) {
    return slices.stream().filter(slice -> test.test(slice.file())).toList();
  }
}
