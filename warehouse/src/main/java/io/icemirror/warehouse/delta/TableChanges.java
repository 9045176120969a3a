package io.icemirror.warehouse.delta;

import java.util.Optional;

/** One table between two moments. Queries are weighted, and what they need is made on demand. */
public interface TableChanges {
  /** Tells whether ids come from a key, rather than from all values. */
  boolean keyed();

  /** Returns the net difference; empty if it is known to be nothing. */
  Optional<String> difference();

  /** Returns the rows that were inserted; empty if there are known to be none. */
  Optional<String> inserts();

  /** Returns the contents at the later moment. */
  String contents();
}
