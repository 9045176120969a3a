package io.icemirror.postgres.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.postgres.SteppedClock;
import io.icemirror.testkit.contract.HandLog;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailingEvaluationsTest {
  @Test
  void aTableIsNamedFromMoreThanABurstOfFailuresUntilItHasRecovered(@TempDir Path folder) {
    SteppedClock clock = new SteppedClock();
    FailingEvaluations evaluations = new FailingEvaluations(clock);
    try (HandLog log = new HandLog("shop", folder)) {
      int table = log.create("t", "n int").id();
      log.commit();

      evaluations.failed(table, "a fault");
      evaluations.failed(table, "a fault");
      assertThat(evaluations.warnings(log.state())).isEmpty();

      clock.sleep(FailingEvaluations.BURST);
      evaluations.succeeded(table);
      evaluations.failed(table, "a fault");
      evaluations.succeeded(table);
      assertThat(evaluations.warnings(log.state()))
          .singleElement()
          .asString()
          .contains("app.t", "a fault");

      clock.sleep(FailingEvaluations.RECOVERY);
      evaluations.succeeded(table);
      assertThat(evaluations.warnings(log.state())).isEmpty();
    }
  }
}
