package io.icemirror.core.commit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.control.LoopFailure;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.Cursor;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.Json;
import io.icemirror.core.storage.LogConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the committer takes from sources that propose, and how their cursors are stored. */
class CommitterSourcesTest {
  private Lake lake;

  /** Proposes the version that its supplier gives, and counts how often that was logged. */
  private record Counting(String name, LongSupplier version, AtomicInteger logged)
      implements CommitSource {
    Counting(String name, LongSupplier version) {
      this(name, version, new AtomicInteger());
    }

    @Override
    public Proposal propose(LogState state) {
      Cursor cursor = Json.read("{\"sequence\":" + version.getAsLong() + "}", Cursor.class);
      return new Proposal(
          List.of(new Operation.Loaded(Map.of(name, cursor), false)), logged::incrementAndGet);
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void open(@TempDir Path folder) {
    lake =
        Lake.create(
            "shop",
            new LogConfig(folder.toString(), Duration.ofSeconds(5), Duration.ofDays(1), Map.of()));
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void aSourceThatRepeatsAVersionIsLeftOutAndTheOthersGoOn() {
    AtomicLong version = new AtomicLong(1);
    Counting repeating = new Counting("repeating", version::get);
    Counting sound = new Counting("sound", new AtomicLong()::incrementAndGet);
    Committer committer = new Committer(lake, "run", List.of(repeating, sound));
    committer.takeEpoch();
    committer.commit(List.of());

    LogState log = committer.commit(List.of());
    assertThat(Json.write(log.cursors()))
        .isEqualTo("{\"repeating\":{\"sequence\":1},\"sound\":{\"sequence\":2}}");
    assertThat(repeating.logged()).hasValue(1);
    assertThat(sound.logged()).hasValue(2);
    assertThat(lake.status().failures()).extracting(LoopFailure::loop).containsExactly("repeating");

    version.set(2);
    committer.commit(List.of());
    assertThat(repeating.logged()).hasValue(2);
    assertThat(lake.status().failures()).isEmpty();
  }

  @Test
  void aCursorIsAFieldOfItsOperationAndOfTheState() {
    String ledger =
        "\"ledger\":{\"sequence\":1,\"segments\":[{\"path\":\"a\",\"records\":2}],\"unpublished\":[],\"notified\":2}";
    String stored = "{\"kind\":\"files_loaded\"," + ledger + ",\"apply\":true}";
    Operation operation = Json.read(stored, Operation.class);
    assertThat(Json.read(Json.write(operation), JsonNode.class))
        .isEqualTo(Json.read(stored, JsonNode.class));

    LogState empty = LogState.empty("id", "shop");
    LogState state = empty.after(empty.next(0, List.of(operation)));
    assertThat(Json.write(state)).endsWith("\"garbage\":[]," + ledger + "}");
    assertThat(Json.read(Json.write(state), LogState.class)).isEqualTo(state);
    assertThat(Json.read(Json.write(empty), LogState.class).cursors()).isEmpty();
  }
}
