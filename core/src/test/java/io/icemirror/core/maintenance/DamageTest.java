package io.icemirror.core.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.commit.BlockHeader;
import io.icemirror.core.commit.Committer;
import io.icemirror.core.commit.Report;
import io.icemirror.core.control.Request;
import io.icemirror.core.control.Requests;
import io.icemirror.core.log.Damage;
import io.icemirror.core.log.Lake;
import io.icemirror.core.log.MetaFile;
import io.icemirror.core.log.MetaFiles;
import io.icemirror.core.log.MetaLogCompactor;
import io.icemirror.core.log.Scene;
import io.icemirror.core.model.Entry;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.core.model.TableLog;
import io.icemirror.core.plan.Losses;
import io.icemirror.core.storage.Json;
import io.icemirror.core.storage.Layout;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamageTest {
  private Scene scene;

  @BeforeEach
  void open(@TempDir Path folder) {
    scene = new Scene(folder);
    scene.create(1, Scene.shape("orders"));
  }

  @AfterEach
  void close() {
    scene.close();
  }

  @Test
  void everyFlippedBitIsFound() throws IOException {
    LogFile file = scene.insert(1, 1, 2);
    assertThat(Damage.problem(scene.lake, file)).isEmpty();
    for (int at = 0; at < file.bytes(); at++) {
      flip(file, at);
      assertThat(Damage.problem(scene.lake, file)).contains("does not match its checksum");
      flip(file, at);
    }
  }

  @Test
  void aFileWithoutAChecksumIsTestedForItsStructure() throws IOException {
    String described = Json.write(scene.insert(1, 1, 2)).replace("crc32c", "unknown");
    LogFile file = Json.read(described, LogFile.class);
    assertThat(file.crc32c()).isNull();
    assertThat(Damage.problem(scene.lake, file)).isEmpty();
    flip(file, 4);
    assertThat(Damage.problem(scene.lake, file)).isPresent();
  }

  @Test
  void compactionGivesUpADamagedFileAndMergesTheOthers() throws IOException {
    scene.housekeep();
    LogFile file = scene.insertEach(1, 17).get(0);
    scene.publisher.publish(scene.state());
    // The name of the writer, at the end of the footer, matters to no reader.
    flip(file, Files.readString(path(file), StandardCharsets.ISO_8859_1).lastIndexOf("build"));
    assertThat(new Housekeeper(scene.lake).work(scene.state())).isEmpty();
    giveUpReported();
    scene.housekeep();
    scene.publisher.publish(scene.state());
    assertThat(scene.state().table(1).files()).hasSize(1);
    assertThat(scene.ids(1)).hasSize(16).doesNotContain(1L);
    assertThat(scene.published().get(0).getField("complete")).isEqualTo(false);
    assertThat(scene.state().garbage()).anyMatch(each -> each.path().equals(file.path()));
  }

  @Test
  void theHousekeeperFindsDamageThatNoReaderHasMet() throws IOException {
    flip(scene.insert(1, 1), 30);
    scene.housekeep();
    giveUpReported();
    assertThat(scene.state().table(1).losses()).hasSize(1);
    assertThat(Losses.snapshotsDue(scene.state())).hasSize(1);
  }

  @Test
  void thePublisherReportsAFileThatIsGoneAndThenGoesOn() throws IOException {
    Files.delete(path(scene.insert(1, 1)));
    scene.insert(1, 2);
    assertThatThrownBy(() -> scene.publisher.publish(scene.state()))
        .isInstanceOf(MirrorException.class);
    giveUpReported();
    scene.publisher.publish(scene.state());
    assertThat(scene.ids(1)).containsExactly(2L);
  }

  @Test
  void theCommitterLogsALossOnceAndAsksForASnapshotWhenTheStreamIsThere() throws IOException {
    LogFile file = scene.insert(1, 1);
    Files.delete(path(file));
    Damage.report(scene.lake, List.of(file));
    Damage.report(scene.lake, List.of(file));
    Committer committer = new Committer(scene.lake, "run", List.of());
    TableLog table = committer.commit(List.of()).table(1);
    assertThat(table.losses()).extracting(Operation.Lost::problem).containsExactly("is gone");
    assertThat(table.current().awaitsSnapshot()).isFalse();
    assertThat(scene.lake.requests().pending()).isEmpty();

    BlockHeader block = new BlockHeader(1, 1, 0, true, 5, 0, List.of());
    committer.accept(new Report.Written(1, List.of(block), List.of()));
    LogState asked = committer.commit(List.of());
    assertThat(asked.table(1).current().awaitsSnapshot()).isTrue();
    assertThat(committer.commit(List.of())).isEqualTo(asked);
  }

  @Test
  void garbageThatIsGoneIsNoLoss() throws IOException {
    List<LogFile> replaced = scene.insertEach(1, 16);
    scene.housekeep();
    Files.delete(path(replaced.get(0)));
    assertThat(Damage.report(scene.lake, replaced)).isEmpty();
  }

  @Test
  void noFlippedBitInTheMetaLogChangesWhatItSays() throws IOException {
    LogState state = scene.append(new Operation.Marked("a marker", true));
    MetaFile newest = newestMetaFile();
    Path path = Path.of(scene.lake.locate(newest.path()));
    MetaFiles files = new MetaFiles(scene.lake.store());
    List<Entry> written = files.readEntries(newest, state.position());
    byte[] bytes = Files.readAllBytes(path);
    int found = 0;
    // The rows lie just before Avro's closing marker of 16 bytes.
    for (int at = bytes.length - 80; at < bytes.length - 16; at++) {
      bytes[at] ^= 2;
      Files.write(path, bytes);
      if (files.isSound(newest)) {
        assertThat(files.readEntries(newest, state.position())).isEqualTo(written);
      } else {
        found++;
      }
      bytes[at] ^= 2;
    }
    assertThat(found).isGreaterThan(50);
  }

  @Test
  void aRunningJobReplacesALostFileOfTheMetaLogWithAState() throws IOException {
    scene.append();
    Files.delete(Path.of(scene.lake.locate(newestMetaFile().path())));
    for (int i = 0; i < MetaLogCompactor.INTERVAL; i++) {
      scene.append();
    }
    try (Lake fresh = Lake.find(Scene.MIRROR, scene.lake.config()).orElseThrow()) {
      assertThat(fresh.metaLog().refresh()).isEqualTo(scene.state());
      assertThat(fresh.notices().current()).singleElement().asString().contains("entries-3-3");
    }
  }

  private MetaFile newestMetaFile() {
    return scene.lake.store().list(Layout.META + "/data").keySet().stream()
        .map(MetaFile::parse)
        .max(Comparator.comparingLong(MetaFile::last))
        .orElseThrow();
  }

  private void giveUpReported() {
    for (Requests.Pending pending : scene.lake.requests().pending()) {
      List<Operation.Lost> files = ((Request.GiveUp) pending.request()).files();
      Losses.current(scene.state(), files).forEach(scene::append);
    }
  }

  private void flip(LogFile file, int at) throws IOException {
    byte[] bytes = Files.readAllBytes(path(file));
    bytes[at] ^= (byte) (1 << (at % 8));
    Files.write(path(file), bytes);
  }

  private Path path(LogFile file) {
    return Path.of(scene.lake.locate(file.path()));
  }
}
