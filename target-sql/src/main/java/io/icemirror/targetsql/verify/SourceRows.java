package io.icemirror.targetsql.verify;

import io.icemirror.core.model.Column;
import io.icemirror.targetsql.rows.Digests;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One table in a snapshot of the source. */
public interface SourceRows {
  /** Returns the snapshot's LSN: it has exactly the transactions with a lower commit LSN. */
  long lsn();

  Digests digests();

  /** Returns the table's columns that the log lacks, though no rule leaves them out. */
  List<String> lackedColumns();

  /** Returns what the target must hold. For a hashed column, it is the text that gets hashed. */
  ComparedValue cell(Column column);

  boolean isHashed(Column column);

  /** Returns what a hashed column holds for a text. */
  String keyedHash(String text);

  /** Returns a SELECT of the items, which is evaluated once for each row that is to be mirrored. */
  String select(String items);

  /** Returns a condition that the number is none of many. */
  String isNoneOf(String number, Set<Long> many);

  /** Runs a query, and hands over its rows as text, one at a time. */
  void query(String sql, Consumer<List<@Nullable String>> rows);
}
