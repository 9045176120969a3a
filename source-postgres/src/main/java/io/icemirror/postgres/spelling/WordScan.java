package io.icemirror.postgres.spelling;

import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.catalog.StoredText;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Reads the {@link Words} of a table's values, once. Each range of pages has a short transaction of
 * its own, so that the application's DDL and vacuum wait for none. A row that moves meanwhile may
 * be missed, but the stream then has it anew.
 */
final class WordScan {
  private static final Duration LOCK_TIMEOUT = Duration.ofMillis(200);
  private static final int PAGES_AT_ONCE = 1024;

  private static final String NOT_AVAILABLE = "55P03";

  private static final String STORAGE =
      "SELECT pg_relation_filenode(oid)::int8, pg_relation_size(oid) / current_setting('block_size')::int FROM pg_class WHERE oid = ?::oid";

  private record Storage(long fileNode, long pages) {}

  private final Connection connection;
  private final SourceCatalog catalog;
  private final SpelledTable table;
  private final Consumer<String> words;
  private long fileNode;
  private long pages;

  WordScan(
      Connection connection, InstalledNames names, SpelledTable table, Consumer<String> words) {
    this.connection = connection;
    this.catalog = new SourceCatalog(connection, names);
    this.table = table;
    this.words = words;
  }

  /** Fails if the table is locked, may not be read, or is altered or rewritten meanwhile. */
  void run() throws SQLException {
    for (Leaf leaf : table.tracked().table().leaves()) {
      pages = 1;
      for (long page = 0; page < pages; page += PAGES_AT_ONCE) {
        long first = page;
        Queries.inTransaction(connection, LOCK_TIMEOUT, () -> read(leaf.oid(), first));
      }
    }
  }

  /** Returns whether a failure stems from a lock, or from DDL that the stream has yet to bring. */
  static boolean mayPass(SQLException failure) {
    return Set.of(NOT_AVAILABLE, "42703", "42P01").contains(String.valueOf(failure.getSQLState()));
  }

  private void read(long leaf, long first) throws SQLException {
    Optional<String> name = catalog.lock(leaf);
    Optional<Storage> storage =
        Queries.first(
            connection, STORAGE, row -> new Storage(row.getLong(1), row.getLong(2)), leaf);
    if (storage.isEmpty()) {
      pages = 0;
      return;
    } else if (first == 0) {
      fileNode = storage.get().fileNode();
      pages = storage.get().pages();
    }
    if (name.isEmpty() || storage.get().fileNode() != fileNode) {
      throw new SQLException("The table was renamed or rewritten while it was read", NOT_AVAILABLE);
    }
    String columns =
        table.columns().stream()
            .map(column -> InstalledNames.identifier(Objects.requireNonNull(column.sourceName())))
            .collect(Collectors.joining(", "));
    Queries.execute(connection, "SET LOCAL row_security = off");
    Queries.list(
            connection,
            "SELECT DISTINCT %s FROM ONLY %s WHERE ctid >= '(%d,0)' AND ctid < '(%d,0)' AND num_nonnulls(%s) > 0"
                .formatted(
                    StoredText.of("concat_ws(' ', " + columns + ")"),
                    name.get(),
                    first,
                    first + PAGES_AT_ONCE,
                    columns),
            row -> StoredText.read(row, 1))
        .forEach(text -> Words.of(text).forEach(words));
  }
}
