package io.icemirror.files.store;

import io.icemirror.core.model.Cursor;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.Json;
import java.util.List;
import java.util.Map;

/**
 * Where pipes keep the record of the files that they have loaded. The records themselves are in
 * segments, so that the log's state stays small however many files there were.
 *
 * @param sequence counts the versions of the ledger
 * @param segments oldest first; a later record of a path replaces an earlier one
 * @param unpublished files that list rows which may not have reached their Iceberg table yet
 * @param notified the error webhook is told only of the records after this number
 */
public record Ledger(
    long sequence, List<Segment> segments, List<String> unpublished, long notified) {
  public static final Ledger EMPTY = new Ledger(0, List.of(), List.of(), 0);

  /** The name of the pipes' {@link Cursor}, which is part of the log's format. */
  private static final String KEY = "ledger";

  /** A file of load records. Its path is relative to the log's location. */
  public record Segment(String path, int records) {}

  public Ledger {
    segments = List.copyOf(segments);
    unpublished = List.copyOf(unpublished);
  }

  /** Returns the version that a state of the log has. */
  public static Ledger of(LogState state) {
    Cursor cursor = state.cursors().get(KEY);
    return cursor == null ? EMPTY : Json.read(cursor.json(), Ledger.class);
  }

  /** Returns the operation that makes this version the log's. */
  public Operation logged(boolean apply) {
    // Parsed from text, the cursor equals the one that a reader of the log gets.
    return new Operation.Loaded(Map.of(KEY, Json.read(Json.write(this), Cursor.class)), apply);
  }
}
