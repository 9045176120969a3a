package io.icemirror.files.store;

import io.icemirror.core.control.Mailbox;
import io.icemirror.core.log.Lake;
import io.icemirror.core.storage.Store;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.StagedFile;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * Files that someone has asked a pipe to load, and those that were there before it. Thread-safe.
 */
public final class Inbox {
  private static final String ORDERS = "pipes/inbox";
  private static final String BASELINES = "pipes/baselines";

  private final Store store;
  private final Mailbox<Order> orders;

  /**
   * One request. It stays until the ledger has all its files.
   *
   * @param pipe the {@link Pipe#id}
   * @param retries for paths that are to be loaded again, the number of the record of their failure
   */
  public record Order(String pipe, long time, List<String> paths, Map<String, Long> retries) {
    public Order {
      Objects.requireNonNull(pipe);
      paths = List.copyOf(paths);
      retries = Map.copyOf(retries);
    }
  }

  record Baseline(List<StagedFile> files) {}

  public Inbox(Lake lake) {
    store = lake.store();
    orders = new Mailbox<>(store, lake.clock(), ORDERS, Order.class);
  }

  /** The order is durable when this returns. */
  public void submit(String pipe, List<String> paths, Map<String, Long> retries) {
    long now = System.currentTimeMillis();
    if (!paths.isEmpty()) {
      store.write(
          "%s/%d-%s.json".formatted(ORDERS, now, UUID.randomUUID()),
          new Order(pipe, now, paths, retries));
    }
  }

  /** Returns the keys of the orders, oldest first. */
  public List<String> keys() {
    return orders.paths();
  }

  public Optional<Order> read(String key) {
    return orders.read(key);
  }

  public void remove(String key) {
    store.delete(key);
  }

  public List<StagedFile> baseline(String pipe) {
    return store.read(baselinePath(pipe), Baseline.class).map(Baseline::files).orElse(List.of());
  }

  public void setBaseline(String pipe, List<StagedFile> files) {
    if (files.isEmpty()) {
      store.delete(baselinePath(pipe));
    } else {
      store.write(baselinePath(pipe), new Baseline(files));
    }
  }

  private static String baselinePath(String pipe) {
    return BASELINES + "/" + pipe + ".json";
  }
}
