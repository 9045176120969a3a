package io.icemirror.postgres.spelling;

import io.icemirror.core.model.Column;
import io.icemirror.postgres.catalog.Currency;
import io.icemirror.postgres.catalog.InstalledNames;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.SourceCatalog;
import io.icemirror.postgres.catalog.Spelling;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks, look by look, that tables' values still print as the log has them, and announces what it
 * finds. Used by one thread at a time.
 */
public final class SpellingAudit {
  private static final Logger LOG = LoggerFactory.getLogger(SpellingAudit.class);

  /** The names with which a table's values agree, and what the log was last told of them. */
  private record Agreement(NameList names, Spelling spelling, @Nullable Spelling told) {}

  private final InstalledNames names;
  private final Currency currency;
  private final boolean triggers;
  private final Map<Integer, Agreement> agreements = new HashMap<>();
  private @Nullable NameList present;

  // A commit is in the WAL before it can be seen, so a look vouches only up to the one before it.
  private long vouchedLsn;
  private long lookLsn;

  public SpellingAudit(InstalledNames names, Currency currency, boolean triggers) {
    this.names = names;
    this.currency = currency;
    this.triggers = triggers;
  }

  /** Notes the names for tables that will be copied whole, which must not have begun yet. */
  public void beginWith(Connection connection, List<SpelledTable> tables) throws SQLException {
    if (!tables.isEmpty()) {
      NameList now = look(connection, tables);
      tables.forEach(
          table ->
              agreements.put(
                  id(table),
                  new Agreement(now, spelling(table, now, now.newest(table.kinds())), null)));
    }
  }

  /**
   * Checks each table.
   *
   * @param patient for which tables the check may be put off: those that are being copied, since
   *     one request after another would keep a long copy from ending
   * @param sawDrop the tables since whose last check the stream has dropped a relation. Each is
   *     taken out once it is checked
   * @param urgent whether a table that cannot be read now is to count as stale
   */
  public void run(
      Connection connection,
      List<SpelledTable> tables,
      IntPredicate patient,
      Set<Integer> sawDrop,
      boolean urgent)
      throws SQLException {
    agreements
        .keySet()
        .retainAll(tables.stream().map(SpellingAudit::id).collect(Collectors.toSet()));
    NameList now = look(connection, tables);
    for (SpelledTable table : tables) {
      Agreement last = lastAgreement(table, now);
      if (last != null && patient.test(id(table))) {
        agreements.put(id(table), last);
      } else if (check(
          connection,
          table,
          last,
          now,
          sawDrop.contains(id(table)) && !table.kinds().isEmpty(),
          urgent)) {
        sawDrop.remove(id(table));
      }
    }
  }

  private NameList look(Connection connection, List<SpelledTable> tables) throws SQLException {
    long lsn =
        Queries.first(connection, "SELECT (pg_current_wal_lsn() - '0/0')::int8", r -> r.getLong(1))
            .orElseThrow();
    vouchedLsn = lookLsn == 0 ? lsn : lookLsn;
    lookLsn = lsn;
    Set<ObjectKind> kinds = EnumSet.noneOf(ObjectKind.class);
    tables.forEach(table -> kinds.addAll(table.kinds()));
    NameList now = NameList.read(connection, kinds, present);
    present = now;
    return now;
  }

  /** Returns null if nothing is known, so that any value may be stale. */
  private @Nullable Agreement lastAgreement(SpelledTable table, NameList now) {
    Agreement kept = agreements.get(id(table));
    if (kept != null) {
      return speaksFor(kept.spelling(), table) && kept.names().covers(table.kinds()) ? kept : null;
    }
    Spelling logged = table.tracked().origin().spelling();
    if (logged == null) {
      Spelling plain = spelling(table, now, 0);
      return table.naming().isEmpty() && currency.equals(Currency.PLAIN)
          ? new Agreement(now, plain, plain)
          : null;
    }
    return speaksFor(logged, table) && now.digest(table.kinds(), logged.newest()) == logged.digest()
        ? new Agreement(now.upTo(logged.newest()), logged, logged)
        : null;
  }

  private boolean speaksFor(Spelling spelling, SpelledTable table) {
    return spelling.slots().containsAll(slots(table))
        && (table.monetary().isEmpty() || spelling.currency().equals(currency.sample()));
  }

  /** Returns false if the table could not be read, and is to be tried again. */
  private boolean check(
      Connection connection,
      SpelledTable table,
      @Nullable Agreement last,
      NameList now,
      boolean sawDrop,
      boolean urgent)
      throws SQLException {
    long number = last == null ? now.newest(table.kinds()) : last.spelling().number();
    NameList.Difference difference =
        last == null || last.names() == now
            ? new NameList.Difference(Set.of(), last == null)
            : now.since(last.names(), table.kinds());
    boolean dropped =
        last == null || sawDrop || now.drops(table.kinds()) != last.spelling().drops();
    AtomicBoolean stale = new AtomicBoolean();
    LongSummaryStatistics numbers = new LongSummaryStatistics();
    numbers.accept(number);
    if (dropped || !difference.words().isEmpty()) {
      try {
        new WordScan(
                connection,
                names,
                table,
                word -> {
                  numbers.accept(Words.oid(word));
                  stale.compareAndSet(false, last == null || difference.words().contains(word));
                })
            .run();
      } catch (SQLException e) {
        if (connection.isClosed()) {
          throw e;
        }
        LOG.debug("Could not read the names in {}", table.tracked().shape().source(), e);
        if (!urgent && WordScan.mayPass(e)) {
          return false;
        }
        stale.set(true);
      }
    }
    // A number beyond all that were known is an object that came and went between two looks.
    stale.compareAndSet(false, numbers.getMax() > number);
    boolean renamed =
        table.findsRowsByText()
            && (difference.lasting() || (last != null && hasUnheardDrops(table, last, now)));
    Spelling spelling = spelling(table, now, numbers.getMax());
    Spelling told = last == null ? null : last.told();
    if (stale.get() || renamed || sawDrop || told == null || !told.servesFor(spelling)) {
      Spelling logged = table.tracked().origin().spelling();
      long since = last != null ? last.spelling().lsn() : logged != null ? logged.lsn() : 0;
      new SourceCatalog(connection, names)
          .announce(
              Notice.of(
                  new Spelling.Check(
                      table.tracked().table().oid(),
                      spelling,
                      stale.get(),
                      renamed,
                      since,
                      table.findsRowsByText() && !table.kinds().isEmpty())));
      told = spelling;
    }
    agreements.put(id(table), new Agreement(now, spelling, told));
    return true;
  }

  /** Triggers tell the stream of dropped tables, and spare it the temporary ones. */
  private boolean hasUnheardDrops(SpelledTable table, Agreement last, NameList now) {
    Set<ObjectKind> unheard = EnumSet.noneOf(ObjectKind.class);
    unheard.addAll(table.kinds());
    if (triggers && unheard.remove(ObjectKind.RELATION)) {
      return now.drops(unheard) != last.names().drops(unheard);
    }
    return now.drops(unheard) != last.spelling().drops();
  }

  private Spelling spelling(SpelledTable table, NameList now, long number) {
    Agreement last = agreements.get(id(table));
    if (last != null
        && last.names() == now
        && last.spelling().number() == number
        && last.spelling().slots().equals(slots(table))) {
      return last.spelling().at(vouchedLsn);
    }
    long newest = now.newest(table.kinds());
    return new Spelling(
        slots(table),
        currency.sample(),
        newest,
        now.digest(table.kinds(), newest),
        number,
        now.drops(table.kinds()),
        vouchedLsn);
  }

  private static List<Integer> slots(SpelledTable table) {
    return table.columns().stream().map(Column::slot).toList();
  }

  private static int id(SpelledTable table) {
    return table.tracked().id();
  }
}
