package io.icemirror.core.control;

import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.Layout;
import io.icemirror.core.storage.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The commands' way to the job, since they never write the meta log. Each request is one file,
 * which stays until the job has acted on it. Thread-safe.
 */
public final class Requests {
  private static final String SUFFIX = ".json";
  private static final String SUSPENDED = Layout.STATUS + "/suspended.json";

  /** A request that has not been acknowledged. */
  public record Pending(String id, Request request) {}

  private final Store store;
  private final Clock clock;
  private final Mailbox<Request> mailbox;
  private final Mailbox<Boolean> switches;

  public Requests(Store store, Clock clock) {
    this.clock = clock;
    this.store = store;
    this.mailbox = new Mailbox<>(store, clock, Layout.REQUESTS, Request.class);
    this.switches = new Mailbox<>(store, clock, Layout.STATUS, Boolean.class);
  }

  /** Returns the request's id. */
  public String submit(Request request) {
    String id = clock.millis() + "-" + Layout.randomName();
    store.write(path(id), request);
    return id;
  }

  /** Returns the pending requests, oldest first. */
  public List<Pending> pending() {
    return readAll(mailbox::peek);
  }

  /** Does the same for the job, which also sets aside the files that it cannot understand. */
  public List<Pending> receive() {
    switches.read(SUSPENDED);
    return readAll(mailbox::read);
  }

  private List<Pending> readAll(Function<String, Optional<Request>> reader) {
    List<Pending> pending = new ArrayList<>();
    for (String path : mailbox.paths()) {
      reader.apply(path).ifPresent(found -> pending.add(new Pending(id(path), found)));
    }
    return pending;
  }

  /** Deletes the request, if it is still there. */
  public void acknowledge(String id) {
    store.delete(path(id));
  }

  public boolean isPending(String id) {
    return store.exists(path(id));
  }

  /** Returns whether the user has suspended apply. That outlasts restarts. */
  public boolean suspended() {
    return switches.peek(SUSPENDED).orElse(false);
  }

  public void setSuspended(boolean suspended) {
    store.write(SUSPENDED, suspended);
  }

  private static String id(String path) {
    return Layout.fileName(path.substring(0, path.length() - SUFFIX.length()));
  }

  private static String path(String id) {
    return Layout.REQUESTS + "/" + id + SUFFIX;
  }
}
