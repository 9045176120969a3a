package io.icemirror.job.command;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.storage.Json;
import io.icemirror.job.control.Lakes;
import io.icemirror.job.output.LogLines;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "log",
    header = "Print the meta log.",
    description = {
      "One line for each operation and each schema change: the entry's position, its time in UTC,"
          + " what happened, and to which table."
    })
public final class LogCommand implements Callable<Integer> {
  @Mixin private Common common = new Common();

  @Option(names = "--from", paramLabel = "POSITION", description = "Start at this entry.")
  private long from = 1;

  @Option(
      names = {"-n", "--last"},
      paramLabel = "N",
      description = "Print only the last N entries.")
  private long last = Long.MAX_VALUE;

  @Option(names = "--json", description = "Print each entry as it is stored, one object a line.")
  private boolean json;

  @Override
  public Integer call() {
    PrintWriter out = common.out();
    try (Lake lake = Lakes.require(common.config())) {
      LogState state = lake.metaLog().refresh();
      LogLines lines = new LogLines(state);
      lake.metaLog()
          .read(
              Math.max(from, state.position() - last + 1),
              entry -> (json ? List.of(Json.write(entry)) : lines.of(entry)).forEach(out::println));
    }
    return ExitCode.OK;
  }
}
