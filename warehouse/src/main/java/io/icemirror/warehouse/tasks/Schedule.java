package io.icemirror.warehouse.tasks;

import com.cronutils.model.definition.CronDefinition;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** When a task is due. */
sealed interface Schedule {
  /** Returns the first due time after {@code now}, given the one before. */
  Instant next(Instant previous, Instant now);

  /**
   * Reads {@code n SECONDS | MINUTES | HOURS} or {@code USING CRON five fields zone}.
   *
   * @throws IllegalArgumentException saying what is wrong
   */
  static Schedule parse(String text) {
    List<String> words = List.of(text.strip().split("\\s+"));
    if (words.get(0).equalsIgnoreCase("USING")) {
      if (words.size() != 8 || !words.get(1).equalsIgnoreCase("CRON")) {
        throw new IllegalArgumentException(
            "expected 'USING CRON minute hour day month weekday time-zone'");
      }
      return Cron.of(words.subList(2, 7), words.get(7));
    }
    Matcher interval =
        Pattern.compile("(?i)0*([1-9]\\d{0,6})\\s*(S(?:ECONDS?)?|M(?:INUTES?)?|H(?:OURS?)?)")
            .matcher(text.strip());
    if (!interval.matches()) {
      throw new IllegalArgumentException(
          "expected a positive number of SECONDS, MINUTES or HOURS, or USING CRON");
    }
    return new Every(Duration.parse("PT" + interval.group(1) + interval.group(2).charAt(0)));
  }

  record Every(Duration interval) implements Schedule {
    @Override
    public Instant next(Instant previous, Instant now) {
      long missed = Math.max(0, Duration.between(previous, now).dividedBy(interval));
      return previous.plus(interval.multipliedBy(missed + 1));
    }
  }

  record Cron(ExecutionTime times, ZoneId zone) implements Schedule {
    private static final CronDefinition FIELDS =
        CronDefinitionBuilder.defineCron()
            .withMinutes()
            .withValidRange(0, 59)
            .withStrictRange()
            .and()
            .withHours()
            .withValidRange(0, 23)
            .withStrictRange()
            .and()
            .withDayOfMonth()
            .withValidRange(1, 31)
            .supportsL()
            .withStrictRange()
            .and()
            .withMonth()
            .withValidRange(1, 12)
            .withStrictRange()
            .and()
            .withDayOfWeek()
            .withValidRange(0, 7)
            .withMondayDoWValue(1)
            .withIntMapping(7, 0)
            .supportsL()
            .withStrictRange()
            .and()
            .instance();

    static Cron of(List<String> fields, String zone) {
      // The library takes SUN for 7, which cannot start a range.
      String text = String.join(" ", fields).toUpperCase(Locale.ROOT).replace("SUN-", "0-");
      ExecutionTime times = ExecutionTime.forCron(new CronParser(FIELDS).parse(text).validate());
      try {
        Cron cron = new Cron(times, ZoneId.of(zone));
        cron.next(Instant.EPOCH, Instant.EPOCH);
        return cron;
      } catch (DateTimeException e) {
        throw new IllegalArgumentException("unknown time zone " + zone, e);
      }
    }

    @Override
    public Instant next(Instant previous, Instant now) {
      ZonedDateTime from = now.truncatedTo(ChronoUnit.SECONDS).atZone(zone);
      return times
          .nextExecution(from)
          .map(ZonedDateTime::toInstant)
          .orElseThrow(() -> new IllegalArgumentException("no date matches it"));
    }
  }
}
