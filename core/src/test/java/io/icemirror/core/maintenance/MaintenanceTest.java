package io.icemirror.core.maintenance;

import static org.awaitility.Awaitility.await;

import io.icemirror.core.control.PublishStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.LogConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MaintenanceTest {
  @Test
  void publishingSkipsABacklogAndGoesOnAfterIt(@TempDir Path folder) throws Exception {
    LogConfig config =
        new LogConfig(folder.toString(), Duration.ofSeconds(1), Duration.ofDays(1), Map.of());
    try (Lake lake = Lake.create("shop", config);
        Maintenance upkeep = new Maintenance(lake)) {
      long hourAgo = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
      LogState started = append(lake, 0, new Operation.EpochTaken("run"));
      LogState behind = append(lake, hourAgo);
      upkeep.committed(started);
      upkeep.committed(behind);
      awaitPublished(lake, started);

      // The source has gone quiet, so its last commit is old and yet nothing is waiting.
      LogState quiet = append(lake, hourAgo);
      upkeep.committed(quiet);
      awaitPublished(lake, quiet);
    }
  }

  private static LogState append(Lake lake, long commitTime, Operation... operations) {
    LogState state = lake.metaLog().refresh();
    return lake.metaLog()
        .append(
            state,
            List.of(state.next(System.currentTimeMillis(), 0, commitTime, List.of(operations))));
  }

  private static void awaitPublished(Lake lake, LogState state) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                lake.status()
                    .read(PublishStatus.PART, PublishStatus.class)
                    .filter(status -> status.position() == state.position())
                    .isPresent());
  }
}
