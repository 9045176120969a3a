package io.icemirror.warehouse.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
  @ParameterizedTest
  @CsvSource({
    "USING CRON 30 2 * * MON-FRI Europe/Oslo, 2024-06-07T01:00:00Z, 2024-06-10T00:30:00Z",
    "using cron */15 * * * * UTC, 2024-06-07T01:15:00.001Z, 2024-06-07T01:30:00Z",
    "USING CRON 0 0 L FEB * UTC, 2024-01-01T00:00:00Z, 2024-02-29T00:00:00Z",
    "USING CRON 0 0 * * 5L UTC, 2024-06-01T00:00:00Z, 2024-06-28T00:00:00Z",
    "USING CRON 0 0 * * 0 UTC, 2024-06-03T00:00:00Z, 2024-06-09T00:00:00Z",
    "USING CRON 0 0 * * SUN UTC, 2024-06-03T00:00:00Z, 2024-06-09T00:00:00Z",
    "USING CRON 0 0 * * SUN-TUE UTC, 2024-06-05T00:00:00Z, 2024-06-09T00:00:00Z",
    "USING CRON 0 0 20 * MON UTC, 2024-06-11T00:00:00Z, 2024-06-17T00:00:00Z",
    "USING CRON 0 0 20 * MON UTC, 2024-06-18T00:00:00Z, 2024-06-20T00:00:00Z",
    "USING CRON 0 9 * * * America/New_York, 2024-03-09T15:00:00Z, 2024-03-10T13:00:00Z",
    "10 SECONDS, 2024-06-07T00:00:35Z, 2024-06-07T00:00:40Z",
    "1 minute, 2024-06-07T00:01:00Z, 2024-06-07T00:02:00Z",
    "2 H, 2024-06-07T00:00:00Z, 2024-06-07T02:00:00Z"
  })
  void theNextRunIsTheFirstDueTimeAfterNow(String schedule, Instant now, Instant next) {
    assertThat(Schedule.parse(schedule).next(Instant.parse("2024-06-07T00:00:00Z"), now))
        .isEqualTo(next);
  }

  @ParameterizedTest
  @CsvSource({
    "0 MINUTES, positive",
    "USING CRON * * * * *, time-zone",
    "USING CRON 61 * * * * UTC, 61",
    "USING CRON 0 0 30 2 * UTC, no date",
    "USING CRON * * * * * Mars/Base, Mars/Base"
  })
  void aBadScheduleSaysWhy(String schedule, String reason) {
    assertThatThrownBy(() -> Schedule.parse(schedule))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason);
  }
}
