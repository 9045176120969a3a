package io.icemirror.core.control;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.Layout;
import io.icemirror.core.storage.Store;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the job has done by itself and the user should hear of. {@code status} shows each notice for
 * a day. A notice is a file of its own, so any process may post one. Thread-safe.
 */
public final class Notices {
  private static final Logger LOG = LoggerFactory.getLogger(Notices.class);
  private static final String FOLDER = Layout.STATUS + "/notices";
  private static final Duration SHOWN = Duration.ofDays(1);
  private static final int MOST_SHOWN = 20;

  private final Store store;
  private final Clock clock;

  public Notices(Store store, Clock clock) {
    this.clock = clock;
    this.store = store;
  }

  /**
   * Logs the text as a warning, and keeps it if the storage allows. A repeat replaces the first.
   */
  public void post(String text) {
    LOG.warn("{}", text);
    UUID name = UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
    try {
      store.write(FOLDER + "/" + name + ".json", text);
    } catch (MirrorException e) {
      LOG.warn("That will not show in status: {}", e.getMessage());
    }
  }

  /** Returns the newest notices, each with its time. */
  public List<String> current() {
    long since = clock.millis() - SHOWN.toMillis();
    List<Map.Entry<String, Long>> recent =
        store.list(FOLDER).entrySet().stream()
            .filter(file -> file.getKey().endsWith(".json") && file.getValue() >= since)
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .toList();
    List<String> lines = new ArrayList<>();
    for (Map.Entry<String, Long> file : recent.subList(0, Math.min(recent.size(), MOST_SHOWN))) {
      Instant time = Instant.ofEpochSecond(file.getValue() / 1000);
      store
          .readIfSound(file.getKey(), String.class, problem -> {})
          .ifPresent(text -> lines.add(text + " (" + time + ")"));
    }
    if (recent.size() > MOST_SHOWN) {
      lines.add("The job's output has %d more notices.".formatted(recent.size() - MOST_SHOWN));
    }
    return lines;
  }

  public void deleteOld(long now) {
    store
        .list(FOLDER)
        .forEach(
            (path, time) -> {
              if (now - time > SHOWN.toMillis()) {
                store.delete(path);
              }
            });
  }
}
