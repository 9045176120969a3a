package io.icemirror.core.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.log.Scene;
import io.icemirror.core.model.Operation;
import io.icemirror.core.plan.Supersession;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadsTest {
  private static final Operation TRUNCATE = new Operation.Emptied(1, 0, false);

  private Scene scene;

  @BeforeEach
  void open(@TempDir Path folder) {
    scene = new Scene(folder);
    scene.create(1, Scene.shape("report"));
  }

  @AfterEach
  void close() {
    scene.close();
  }

  @Test
  void theHistoryOfATableThatIsReloadedAllTheTimeStaysShortAndWhole() {
    int longest = 0;
    for (int first = 1; first <= 400; first += 10) {
      List<Operation> operations = new ArrayList<>();
      for (long id = first; id < first + 10; id++) {
        operations.addAll(List.of(TRUNCATE, new Operation.Changed(1, scene.write(1, id))));
      }
      scene.append(operations.toArray(Operation[]::new));
      scene.appliedAll();
      scene.housekeep();
      longest = Math.max(longest, scene.state().table(1).events().size());
    }
    assertThat(longest).isLessThan(64);
    scene.publisher.publish(scene.state());
    assertThat(scene.ids(1))
        .containsExactlyInAnyOrderElementsOf(LongStream.rangeClosed(1, 400).boxed().toList());
    assertThat(scene.changes(1))
        .filteredOn(row -> row.getField("_data_version") != null)
        .hasSizeGreaterThan(370)
        .allMatch(row -> (int) row.getField("_data_version") == (long) row.getField("id") + 1);
    Supersession superseded = Supersession.of(scene.state().table(1));
    assertThat(superseded.complete()).isTrue();
    assertThat(superseded.beforeLsn()).hasSize(scene.state().table(1).files().size() - 1);
  }

  @Test
  void contentsThatLastedStayApart() {
    for (int id = 1; id <= 20; id++) {
      scene.append(TRUNCATE, new Operation.Changed(1, scene.write(1, id)));
      scene.pass(Duration.ofMinutes(id == 10 ? 16 : 1));
    }
    scene.appliedAll();
    scene.housekeep();
    assertThat(scene.state().table(1).files()).hasSize(20);
  }

  @Test
  void truncatesOfAnEmptyPartPileUpNoEventsAndKeepNoOtherPartFromCompaction() {
    scene.append(new Operation.Emptied(1, 7, true));
    for (int id = 1; id <= 16; id++) {
      scene.insert(1, id);
      scene.append(new Operation.Emptied(1, 7, false));
    }
    scene.housekeep();
    assertThat(scene.state().table(1).files()).hasSize(1);
    assertThat(scene.state().table(1).events()).hasSize(5);
    assertThat(scene.state().table(1).dataVersion()).isEqualTo(18);
  }
}
