package io.icemirror.job.command;

import io.icemirror.core.control.Request;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.MirrorException.Kind;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableState;
import io.icemirror.job.config.Suggestions;
import io.icemirror.job.control.Lakes;
import io.icemirror.postgres.config.TablePattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "resnapshot",
    header = "Copy tables again.",
    description = {
      "Asks the job for new snapshots and returns; wait returns when they are in the target. The"
          + " target tables stay queryable, and keep their grants and streams."
    })
public final class ResnapshotCommand implements Callable<Integer> {
  @Mixin private Common common = new Common();

  @Parameters(
      paramLabel = "TABLE",
      description = "A source table as schema.table, or a pattern as in source.tables.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--all", description = "Every mirrored table.")
  private boolean all;

  @Override
  public Integer call() {
    if (all != names.isEmpty()) {
      throw common.misuse("Name the tables, or else give --all.");
    }
    try (Lake lake = Lakes.require(common.config())) {
      List<TableState> mirrored = lake.metaLog().refresh().mirroredTables();
      List<TableState> chosen =
          names.stream().flatMap(name -> named(name, mirrored).stream()).distinct().toList();
      List<Integer> ids = chosen.stream().map(TableState::id).toList();
      lake.requests().submit(new Request.Resnapshot(ids, "asked for with resnapshot"));
      for (TableState table : all ? mirrored : chosen) {
        common.out().println(table.shape().source() + " will be copied again.");
      }
    }
    return ExitCode.OK;
  }

  /** A name as {@code status} prints it counts too, though SQL would need quotes in it. */
  static List<TableState> named(String name, List<TableState> mirrored) {
    List<TableState> found = matching(mirrored, source -> source.toString().equals(name));
    if (found.isEmpty()) {
      found = asPattern(name).map(p -> matching(mirrored, p::matches)).orElse(List.of());
    }
    if (found.isEmpty()) {
      List<String> known = mirrored.stream().map(t -> t.shape().source().toString()).toList();
      throw new MirrorException(
          Kind.NEEDS_ACTION,
          "No mirrored table is named %s. %s"
              .formatted(
                  name,
                  known.isEmpty()
                      ? "The mirror has no tables yet."
                      : "The nearest is " + Suggestions.nearest(name, known) + "."));
    }
    return found;
  }

  private static Optional<TablePattern> asPattern(String name) {
    try {
      return Optional.of(TablePattern.parse(name));
    } catch (IllegalArgumentException notAPattern) {
      return Optional.empty();
    }
  }

  private static List<TableState> matching(List<TableState> tables, Predicate<TableName> test) {
    return tables.stream().filter(table -> test.test(table.shape().source())).toList();
  }
}
