package io.icemirror.warehouse.indexes;

import io.icemirror.core.control.Notices;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableName;
import io.icemirror.core.plan.AppliedTable;
import io.icemirror.duckdb.ApplyMemory;
import io.icemirror.duckdb.DuckDbDialect;
import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.lex.Lexer;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.warehouse.catalog.RecordTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The indexes that users make on mirrored tables. DuckDB alters no table that has one, and a
 * dropped index counts until its transaction ends. So an index that is in an apply's way is dropped
 * before it, and made again after it. In between, its definition is in a table that outlasts a
 * crash.
 */
public final class UserIndexes {
  private static final int FORMAT = 1;

  /**
   * An index that is to be made again.
   *
   * @param keys the columns and expressions, in their parentheses
   * @param slots the table's columns at that time, by folded name
   */
  record Saved(
      long id,
      int table,
      TableName tableName,
      String name,
      boolean unique,
      String keys,
      Map<String, Integer> slots,
      @Nullable String comment) {
    String create(String relation, boolean asUnique, String presentKeys) {
      return "CREATE %sINDEX %s ON %s %s"
          .formatted(
              asUnique ? "UNIQUE " : "", DuckDbConnection.quote(name), relation, presentKeys);
    }
  }

  private final DuckDbConnection db;
  private final Notices notices;
  private final ApplyMemory memory;
  private final RecordTable<Saved> saved;

  public UserIndexes(DuckDbConnection db, Notices notices, ApplyMemory memory) {
    this.db = db;
    this.notices = notices;
    this.memory = memory;
    this.saved = new RecordTable<>(db, "saved_indexes", FORMAT, Saved.class);
  }

  /**
   * DuckDB loads an index at its first use. If that is a DELETE, a unique index goes on refusing
   * the deleted keys until the commit, and so every update. An INSERT of nothing loads it
   * beforehand.
   */
  public void load(List<AppliedTable> tables) {
    Set<TableName> indexed =
        new HashSet<>(
            db.rows(
                "SELECT schema_name, table_name FROM duckdb_indexes()"
                    + " WHERE database_name = ? AND is_unique",
                row -> DuckDbDialect.folded(new TableName(row.getString(1), row.getString(2))),
                db.database()));
    for (AppliedTable table : tables) {
      if (indexed.contains(DuckDbDialect.folded(table.name()))) {
        db.execute("INSERT INTO %s FROM %1$s WHERE false".formatted(db.qualified(table.name())));
      }
    }
  }

  /** Drops the table's indexes until {@link #restore}, and returns whether it had any. */
  public boolean setAside(AppliedTable table) {
    Map<String, Integer> slots = new HashMap<>();
    table.shape().columns().forEach(c -> slots.put(DuckDbDialect.folded(c.name()), c.slot()));
    List<Saved> indexes =
        db.rows(
            "SELECT index_name, is_unique, sql, comment FROM duckdb_indexes() WHERE "
                + UserConstraints.OF_TABLE,
            row ->
                new Saved(
                    RecordTable.newId(),
                    table.id(),
                    table.name(),
                    row.getString(1),
                    row.getBoolean(2),
                    keys(row.getString(3)),
                    slots,
                    row.getString(4)),
            db.database(),
            table.name().schema(),
            table.name().table());
    db.atomically(
        () -> {
          for (Saved index : indexes) {
            saved.add(index.id(), index);
            db.execute("DROP INDEX " + qualified(table.name(), index));
          }
        });
    return !indexes.isEmpty();
  }

  /** Makes the indexes again, as far as their tables now allow. */
  public void restore(Supplier<List<AppliedTable>> tables) {
    for (Saved index : saved.all()) {
      Optional<AppliedTable> table =
          tables.get().stream().filter(each -> each.id() == index.table()).findAny();
      Optional<TableName> name = table.map(AppliedTable::name).or(() -> keptTable(index));
      Optional<String> keys =
          table.isEmpty() ? Optional.of(index.keys()) : renamed(index, table.get());
      if (name.isEmpty()) {
        saved.remove(index.id());
      } else if (keys.isEmpty()) {
        giveUp(index, name.get(), "The source has dropped one of its columns");
      } else {
        create(index, name.get(), index.unique(), keys.get());
      }
    }
  }

  private void create(Saved index, TableName table, boolean unique, String keys) {
    try {
      db.atomically(
          () -> {
            db.execute(index.create(db.qualified(table), unique, keys));
            if (index.comment() != null) {
              db.execute(
                  "COMMENT ON INDEX %s IS %s"
                      .formatted(
                          qualified(table, index), DuckDbConnection.literal(index.comment())));
            }
            saved.remove(index.id());
          });
      if (unique != index.unique()) {
        notices.post(
            "Index %s on %s is no longer UNIQUE, because the source's rows are not."
                .formatted(index.name(), table));
      }
    } catch (MirrorException e) {
      String reason = MirrorException.describe(e).lines().findFirst().orElse("");
      if (Thread.currentThread().isInterrupted() || reason.startsWith("IO Error")) {
        throw e;
      } else if (unique && reason.startsWith("Constraint Error")) {
        create(index, table, false, keys);
      } else if (!ApplyMemory.isShortage(reason) || !getsMoreMemory()) {
        giveUp(index, table, reason);
      }
    }
  }

  private boolean getsMoreMemory() {
    long before = memory.limit();
    memory.noteShortage();
    return memory.limit() > before;
  }

  private void giveUp(Saved index, TableName table, String reason) {
    notices.post(
        "Index %s on %s is dropped, so that the table can follow its source. %s. It was: %s"
            .formatted(
                index.name(),
                table,
                reason,
                index.create(index.tableName().toString(), index.unique(), index.keys())));
    saved.remove(index.id());
  }

  /** Finds a table that its source has dropped, and {@code on-drop: keep} has renamed. */
  private Optional<TableName> keptTable(Saved index) {
    return db
        .rows(
            "SELECT schema_name, table_name FROM duckdb_tables()"
                + " WHERE database_name = ? AND ends_with(table_name, ?)",
            row -> new TableName(row.getString(1), row.getString(2)),
            db.database(),
            "$dropped_" + index.table())
        .stream()
        .findFirst();
  }

  private String qualified(TableName table, Saved index) {
    return db.qualified(new TableName(table.schema(), index.name()));
  }

  private static String keys(String createIndex) {
    List<Token> tokens = Lexer.tokens(SqlText.of(createIndex), Syntax.DUCKDB);
    List<Token> parentheses = tokens.stream().filter(token -> token.isAny("(", ")")).toList();
    return createIndex.substring(
        parentheses.get(0).start(), parentheses.get(parentheses.size() - 1).end());
  }

  /** Returns the keys under the columns' present names; empty if one of the columns is gone. */
  private static Optional<String> renamed(Saved index, AppliedTable table) {
    Map<Integer, String> names = new HashMap<>();
    for (Column column : table.shape().columns()) {
      names.put(column.slot(), column.name());
    }
    List<Token> tokens = Lexer.tokens(SqlText.of(index.keys()), Syntax.DUCKDB);
    StringBuilder keys = new StringBuilder(index.keys());
    for (int i = tokens.size() - 2; i > 0; i--) {
      Token token = tokens.get(i);
      Integer slot = index.slots().get(DuckDbDialect.folded(token.value()));
      // A function or a type may have the name of a column.
      if (slot != null
          && token.isName()
          && !tokens.get(i + 1).isAny("(", ".")
          && !tokens.get(i - 1).isAny("AS", "COLLATE")) {
        String name = names.get(slot);
        if (name == null) {
          return Optional.empty();
        }
        if (!name.equalsIgnoreCase(token.value())) {
          keys.replace(token.start(), token.end(), DuckDbConnection.quote(name));
        }
      }
    }
    return Optional.of(keys.toString());
  }
}
