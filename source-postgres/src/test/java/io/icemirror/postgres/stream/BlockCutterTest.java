package io.icemirror.postgres.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.commit.BlockHeader;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.SteppedClock;
import io.icemirror.postgres.rows.ChangeWriter;
import io.icemirror.postgres.rows.RelationLayout;
import io.icemirror.postgres.values.Codecs;
import io.icemirror.testkit.contract.HandLog;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where blocks are cut, and what their headers promise. Each row is known by its LSN. */
class BlockCutterTest {
  private static final long START = 5;
  private static final long RELATION = 10;
  private static final Operation TRUNCATE = new Operation.Emptied(1, 0, false);

  /** A block as a writer reads it: by the LSN of each row, that of its transaction's commit. */
  private record Cut(BlockHeader header, Map<Long, Long> rows, Set<Long> relations) {}

  private final List<Cut> cuts = new ArrayList<>();
  private HandLog log;
  private LargeRowWriter largeRows;
  private BlockCutter cutter;
  private Route route;

  @BeforeEach
  void open(@TempDir Path folder) {
    log = new HandLog("shop", folder);
    TableShape shape = log.create("t", "body string").shape();
    RelationLayout layout = new RelationLayout(RELATION, 1, 0, shape, shape.fieldIds(), Map.of());
    route =
        new Route(
            new Messages.Relation(RELATION, shape.source(), true, List.of()),
            null,
            layout,
            Json.bytes(layout),
            null,
            null,
            true);
    largeRows =
        new LargeRowWriter(
            new ChangeWriter(log.lake(), 1, new Codecs(TargetLimits.NONE, null)), () -> {});
    cutter =
        new BlockCutter(
            1,
            START,
            new SteppedClock(),
            (block, time) -> cuts.add(read(Block.decode(block))),
            largeRows);
  }

  @AfterEach
  void close() {
    largeRows.close();
    log.close();
  }

  private static Cut read(Block block) {
    Map<Long, Long> rows = new LinkedHashMap<>();
    ByteBuffer in = ByteBuffer.wrap(block.bytes()).position(block.offset());
    Long commit = null;
    while (in.hasRemaining()) {
      int length = in.getInt();
      long lsn = in.getLong();
      if (in.get(in.position()) == 'B') {
        commit = in.getLong(in.position() + 1);
      } else {
        assertThat(rows.put(lsn, Objects.requireNonNull(commit, "a row without its Begin")))
            .isNull();
      }
      in.position(in.position() + length);
    }
    return new Cut(block.header(), rows, block.layouts().keySet());
  }

  private static ByteBuffer message(char kind, long lsn, int bytes) {
    return ByteBuffer.allocate(Messages.BODY + 1 + bytes)
        .put((byte) 'w')
        .putLong(lsn)
        .position(Messages.BODY)
        .put((byte) kind);
  }

  private static byte[] insert(long lsn, int bytes) {
    return message('I', lsn, 12 + bytes)
        .putInt((int) RELATION)
        .put((byte) 'N')
        .putShort((short) 1)
        .put((byte) 't')
        .putInt(bytes)
        .array();
  }

  private void begin(long commitLsn) {
    cutter.begin(message('B', 0, 20).putLong(commitLsn).array());
  }

  private void transaction(long commitLsn, long row) throws Exception {
    begin(commitLsn);
    cutter.row(route, insert(row, 1));
    cutter.commit(commitLsn + 1, 0);
  }

  /** Spells each block as its operations, its rows, and the end that it promises if it is whole. */
  private List<String> blocks() {
    return cuts.stream()
        .map(
            cut ->
                "op ".repeat(cut.header().operations().size())
                    + cut.rows().keySet()
                    + (cut.header().whole() ? " to " + cut.header().endLsn() : ""))
        .toList();
  }

  @Test
  void smallTransactionsShareABlockThatIsSentOnce() throws Exception {
    transaction(20, 11);
    transaction(30, 21);

    cutter.flush();
    cutter.flush();

    assertThat(blocks()).containsExactly("[11, 21] to 31");
  }

  @Test
  void noPositionIsPassedWhileATransactionIsOpen() throws Exception {
    begin(20);
    cutter.row(route, insert(11, 1));

    cutter.passed(99);
    cutter.flush();
    assertThat(cutter.endLsn()).isEqualTo(START);
    assertThat(cuts).isEmpty();

    cutter.commit(21, 0);
    cutter.passed(99);
    cutter.passed(50);
    cutter.flush();
    assertThat(blocks()).containsExactly("[11] to 99");
    assertThat(cutter.lastChangeLsn()).isEqualTo(21);
  }

  @Test
  void anOperationLiesBetweenTheRowsBeforeAndAfterIt() throws Exception {
    transaction(20, 11);
    begin(30);
    cutter.row(route, insert(21, 1));
    cutter.place(List.of(TRUNCATE));
    cutter.row(route, insert(22, 1));
    cutter.commit(31, 0);
    cutter.flush();

    assertThat(blocks()).containsExactly("[11] to 21", "[21]", "op [22] to 31");
    assertThat(cuts).map(cut -> cut.header().segment()).doesNotHaveDuplicates();
  }

  @Test
  void aTransactionOfOperationsAloneCountsAsAChange() throws Exception {
    begin(20);
    cutter.place(List.of(TRUNCATE));
    cutter.commit(21, 0);
    cutter.flush();

    assertThat(blocks()).containsExactly("op [] to 21");
    assertThat(cutter.lastChangeLsn()).isEqualTo(21);
  }

  @Test
  void aLargeRowsFileComesBeforeALaterTruncateAndWithItsOwnCommit() throws Exception {
    transaction(20, 11);
    begin(30);
    cutter.largeRow(route.layout(), new RowRewriter.Row(insert(21, 9), List.of()));
    cutter.place(List.of(TRUNCATE));
    cutter.largeRow(route.layout(), new RowRewriter.Row(insert(22, 9), List.of()));
    cutter.commit(31, 0);
    cutter.flush();

    assertThat(blocks()).containsExactly("[11] to 21", "op op op [] to 31");
    assertThat(cuts.get(1).header().operations())
        .map(operation -> operation instanceof Operation.Changed)
        .containsExactly(true, false, true);
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void everyRowIsInOneBlockAndNoneLiesBehindAnEndThatWasPromised(long seed) throws Exception {
    Random random = new Random(seed);
    List<Map.Entry<Long, Long>> sent = new ArrayList<>();
    for (long commit = 1000; commit <= 60_000; commit += 1000) {
      begin(commit);
      for (long rows = random.nextInt(6) == 0 ? 40 : random.nextInt(4), lsn = commit - rows;
          lsn < commit;
          lsn++) {
        cutter.row(route, insert(lsn, random.nextInt(Block.FULL_BYTES / 4)));
        sent.add(Map.entry(lsn, commit));
        if (random.nextInt(60) == 0) {
          cutter.place(List.of(TRUNCATE));
        }
      }
      cutter.commit(commit + 1, 0);
    }
    cutter.flush();

    assertThat(cuts.stream().flatMap(cut -> cut.rows().entrySet().stream()))
        .containsExactlyElementsOf(sent);
    assertThat(cuts).anyMatch(cut -> !cut.header().whole());
    BlockHeader before = new BlockHeader(1, 0, 0, true, START, 0, List.of());
    for (Cut cut : cuts) {
      BlockHeader header = cut.header();
      assertThat(header.number()).isEqualTo(before.number() + 1);
      for (long commit : cut.rows().values()) {
        assertThat(cut.relations()).contains(RELATION);
        assertThat(commit).isGreaterThanOrEqualTo(before.endLsn());
        assertThat(commit < header.endLsn()).isEqualTo(header.whole());
      }
      if (before.whole() && !header.whole()) {
        // Were its rows in a file with committed ones, those would have to wait for its commit.
        assertThat(header.segment()).isGreaterThan(before.segment());
      }
      before = header;
    }
  }
}
