package io.icemirror.postgres.schema;

import static io.icemirror.postgres.schema.HandSource.CODECS;
import static io.icemirror.postgres.schema.HandSource.ENTRY;
import static io.icemirror.postgres.schema.HandSource.column;
import static io.icemirror.postgres.schema.HandSource.config;
import static io.icemirror.postgres.schema.HandSource.fresh;
import static io.icemirror.postgres.schema.HandSource.leaf;
import static io.icemirror.postgres.schema.HandSource.partitioned;
import static io.icemirror.postgres.schema.HandSource.rules;
import static io.icemirror.postgres.schema.HandSource.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.TableName;
import io.icemirror.core.model.TableState;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.Currency;
import io.icemirror.postgres.catalog.IrregularTable;
import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.Notice.Description;
import io.icemirror.postgres.catalog.SourceTable;
import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.catalog.SourceTable.Leaf;
import io.icemirror.postgres.config.SourceConfig;
import io.icemirror.postgres.config.TableSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When the stream's rows can be trusted, as the log comes to show it. No server takes part. */
class SchemaTrackerTest {
  private static final Attribute[] COLUMNS = {column(1, "id"), column(2, "x"), column(3, "y")};
  private static final SourceTable A = table(10, "a", COLUMNS);
  private static final SourceTable B = table(11, "b", COLUMNS);
  private static final long NEWEST_RELATION = 100;

  private LogState log = LogState.empty("log", "shop");
  private SourceConfig config;
  private SchemaTracker tracker;

  @BeforeEach
  void startWithoutRules() {
    start(config());
  }

  /** Starts a job, while the source has these tables. */
  private void start(SourceConfig file, SourceTable... present) {
    config = file;
    RuleCheck rules =
        RuleCheck.of(
            file,
            Optional.of(log),
            Stream.of(present)
                .collect(Collectors.toMap(SourceTable::tableName, SourceTable::columnNames)));
    Map<Long, TableName> names =
        Stream.of(present).collect(Collectors.toMap(SourceTable::oid, SourceTable::tableName));
    tracker =
        new SchemaTracker(
            file,
            CODECS,
            log,
            new SchemaTracker.Outset(true, NEWEST_RELATION, names, rules, Currency.PLAIN));
    tracker.reconfigure();
    commit();
  }

  private void commit() {
    tracker.endTransaction();
    log = log.after(log.next(0, tracker.drain()));
  }

  private void tell(Map<String, ?> notice) {
    tracker.accept(Json.read(Json.tree(notice), Notice.class));
  }

  private static List<Description> byTrigger(SourceTable table) {
    List<Long> children =
        table.leaves().stream().map(Leaf::oid).filter(oid -> oid != table.oid()).toList();
    return List.of(new Description(table.oid(), false, table, children, List.of(), null));
  }

  private void create(SourceTable... tables) {
    for (SourceTable table : tables) {
      tell(
          Map.of(
              "created",
              table.leaves().stream().map(Leaf::oid).toList(),
              "descriptions",
              byTrigger(table)));
    }
    commit();
  }

  private void alter(SourceTable... steps) {
    Stream.of(steps).forEach(table -> tell(Map.of("descriptions", byTrigger(table))));
    commit();
  }

  private void swap() {
    alter(table(10, "moved", COLUMNS), table(11, "a", COLUMNS), table(10, "b", COLUMNS));
  }

  private void startAfterSwap(TableSpec... rules) {
    start(config(rules), table(11, "a", COLUMNS), table(10, "b", COLUMNS));
  }

  private static SourceTable publishedBy(SourceTable table, Long... entries) {
    return table.withLeaves(List.of(leaf(table.oid()).withEntries(List.of(entries))));
  }

  /** Returns the tables whose contents the log cannot give. */
  private List<String> invalid() {
    return log.mirroredTables().stream()
        .filter(table -> !table.valid())
        .map(table -> table.shape().source().table())
        .toList();
  }

  private Tracked receiver(long oid) {
    return tracker.receiverOf(oid, A.tableName()).orElseThrow();
  }

  private List<String> conditions(long oid) {
    return Filters.of(config, receiver(oid).origin()).conditions();
  }

  @Test
  void onlyATableThatWasPublishedFromItsCreationNeedsNoSnapshot() {
    create(A, publishedBy(table(12, "unpublished", COLUMNS)));
    tracker.accept(Notice.of(Description.found(B, List.of(), null)));
    commit();

    assertThat(invalid()).containsExactly("unpublished", "b");
  }

  @Test
  void aTableWhoseRowsWerePassedOverIsNotTakenForEmpty() {
    assertThat(tracker.receiverOf(A.oid(), A.tableName())).isEmpty();
    assertThat(tracker.takeLookWanted()).isTrue();

    create(A);

    assertThat(invalid()).containsExactly("a");
  }

  @Test
  void theRowsOfCreateTableAsCountOnlyIfItsDescriptionFollows() {
    for (SourceTable table : List.of(A, B)) {
      tell(Map.of("filling", List.of(ENTRY)));
      assertThat(tracker.isBeingFilled(table.oid(), table.tableName())).isTrue();
      tracker.beginFilling(table.oid(), table.tableName(), List.of(COLUMNS));
      if (table == A) {
        tell(Map.of("filled", List.of(table.oid()), "descriptions", byTrigger(table)));
      }
      commit();
    }

    assertThat(invalid()).containsExactly("b");
  }

  @Test
  void aTableWhoseEntryWasReplacedMayHaveMissedRowsUnlessOneCommandDidIt() {
    create(publishedBy(A, 901L), publishedBy(B, 902L));

    tell(Map.of("republishing", true));
    tell(
        Map.of(
            "republication",
            new Notice.Republication(false, List.of(901L), Map.of(A.oid(), List.of(903L)))));
    alter(publishedBy(A, 903L), publishedBy(B, 904L));

    assertThat(invalid()).containsExactly("b");
  }

  @Test
  void aChangeOfThePublicationThatIsNeverDescribedCostsEveryTable() {
    create(A, B);

    tell(Map.of("republishing", true));
    commit();

    assertThat(invalid()).containsExactly("a", "b");
  }

  @Test
  void aColumnChangeIsFreeOnlyIfItsOwnTransactionDescribedIt() {
    create(A, B);
    Tracked before = receiver(A.oid());

    alter(
        table(10, "a", COLUMNS[0], COLUMNS[1], fresh(3, "z")),
        table(11, "b", COLUMNS[0], COLUMNS[1], column(3, "z")));

    assertThat(invalid()).containsExactly("b");
    assertThat(tracker.isCurrent(before)).isFalse();
  }

  @Test
  void aTruncateMakesALeafWholeOnlyIfItsLaterRowsAreStreamed() {
    create(A, publishedBy(B));
    tracker.invalidate(A.oid(), "a test wants it");

    tracker.truncate(A.oid());
    tracker.truncate(B.oid());
    commit();

    assertThat(invalid()).containsExactly("b");
  }

  @Test
  void anAttachedTablesRowsAreInItsParentAlone() {
    create(partitioned(20, leaf(20L, 21L)), A);

    alter(partitioned(20, leaf(20L, 21L), leaf(20L, A.oid())));

    TableState parent = log.table(receiver(A.oid()).id()).current();
    assertThat(log.mirroredTables()).containsExactly(parent);
    assertThat(parent.parts().get(21L).valid()).isTrue();
    assertThat(parent.parts().get(A.oid()).valid()).isFalse();
  }

  @Test
  void inAnotherDatabaseTablesGoByNameAndAMissingOneIsKept() {
    create(A, B);
    int id = receiver(A.oid()).id();
    int missing = receiver(B.oid()).id();

    tracker.restart(
        List.of(Description.found(table(B.oid(), "a", COLUMNS), List.of(), null)),
        false,
        "a restore");
    commit();

    assertThat(receiver(B.oid()).id()).isEqualTo(id);
    assertThat(invalid()).containsExactly("a");
    assertThat(log.table(missing).current().life()).isEqualTo(TableState.Life.REMOVED);
  }

  @Test
  void aTableWithRowsThatPostgresDoesNotStreamIsRefused() {
    create(A);
    ObjectNode description = (ObjectNode) Json.tree(byTrigger(A).get(0));
    ((ObjectNode) description.get("table"))
        .set(
            "oddities",
            Json.tree(List.of(new IrregularTable("app", "far", IrregularTable.Kind.FOREIGN))));

    tell(Map.of("descriptions", List.of(description)));
    commit();

    assertThat(log.refusedTables())
        .singleElement()
        .extracting(TableState::refusal)
        .asString()
        .contains("app.far");
  }

  @Test
  void aRestartOrAnEditOfOtherRulesLiftsNoCarriedFilter() {
    start(config(rules("a", "x = 1"), rules("b", "x = 2")), A, B);
    create(A, B);
    swap();

    startAfterSwap(rules("a", "x = 1"), rules("b", "x = 2"));
    assertThat(conditions(A.oid())).containsExactly("x = 1", "x = 2");

    startAfterSwap(rules("a", "x = 3"), rules("b", "x = 2", "y"));
    assertThat(conditions(A.oid())).containsExactly("x = 2", "x = 3");
    assertThat(CarriedRules.warnings(config, receiver(A.oid()).origin()))
        .singleElement()
        .asString()
        .startsWith("app.b has the where of app.a");
  }

  @Test
  void swappingTheItemsGivesEachTableItsOwnRulesBack() {
    start(config(rules("a", "x = 1"), rules("b", null, "y")), A, B);
    create(A, B);
    swap();
    assertThat(receiver(A.oid()).origin().fieldOf(3)).isZero();
    assertThat(conditions(B.oid())).containsExactly("x = 1");

    startAfterSwap(rules("b", "x = 1"), rules("a", null, "y"));

    assertThat(conditions(A.oid())).containsExactly("x = 1");
    assertThat(receiver(A.oid()).origin().fieldOf(3)).isPositive();
    assertThat(conditions(B.oid())).isEmpty();
    assertThat(receiver(B.oid()).origin().fieldOf(3)).isZero();
  }

  @Test
  void aFileThatIsAheadOfTheStreamHidesTheRowsBeforeTheSwapToo() {
    start(config(rules("a", "x = 1")), A, B);
    create(A, B);

    startAfterSwap(rules("b", "x = 1"));
    assertThat(conditions(A.oid())).containsExactly("x = 1");

    swap();
    assertThat(conditions(A.oid())).containsExactly("x = 1");
    assertThat(conditions(B.oid())).isEmpty();
  }

  @Test
  void aTableThatWasRefusedForItsRowsStaysSoUntilAProbeReadmitsIt() {
    create(A);
    int id = receiver(A.oid()).id();
    tracker.refuse(receiver(A.oid()), "A row is too large.");
    commit();
    assertThat(log.table(id).origin().at("/postgres/probation").asBoolean()).isTrue();

    start(config(), A);
    alter(A);
    assertThat(log.mirroredTables()).isEmpty();

    tracker.accept(Notice.readmission(A.oid()));
    alter(A);
    assertThat(invalid()).containsExactly("a");
  }
}
