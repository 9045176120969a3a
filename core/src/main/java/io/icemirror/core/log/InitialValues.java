package io.icemirror.core.log;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.Column;
import io.icemirror.core.model.ValueType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a {@link Column#initial} into the form that {@link DeltaRow} describes. */
final class InitialValues {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?<year>\\d{4,})-(?<month>\\d\\d)-(?<day>\\d\\d)(?: (?<time>[\\d:.]+)(?:\\+00)?)?(?<bc> BC)?");

  private InitialValues() {}

  static @Nullable Object parse(JsonNode initial, ValueType type) {
    if (initial.isNull()) {
      return null;
    }
    if (type.list()) {
      List<@Nullable Object> elements = new ArrayList<>();
      initial.forEach(element -> elements.add(parse(element, type.element())));
      return elements;
    }
    String text = initial.asText();
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case SMALLINT, INT -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text).setScale(type.scale());
      case BINARY -> HexFormat.of().parseHex(text);
      case STRING, UUID, JSON, JSONB, INTERVAL -> text;
      case TIME -> time(text);
      case DATE -> date(text);
      case TIMESTAMP, TIMESTAMPTZ -> timestamp(text);
    };
  }

  private static int date(String text) {
    return switch (text) {
      case "infinity" -> Integer.MAX_VALUE;
      case "-infinity" -> -Integer.MAX_VALUE;
      default -> Math.toIntExact(day(moment(text)));
    };
  }

  private static long timestamp(String text) {
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? -Long.MAX_VALUE : Long.MAX_VALUE;
    }
    Matcher moment = moment(text);
    return day(moment) * PostgresText.MICROS_A_DAY
        + time(Objects.requireNonNullElse(moment.group("time"), "00:00"));
  }

  private static Matcher moment(String text) {
    Matcher moment = MOMENT.matcher(text);
    if (!moment.matches()) {
      throw new IllegalArgumentException("An initial value is no date: " + text);
    }
    return moment;
  }

  private static long day(Matcher moment) {
    int year = Integer.parseInt(moment.group("year"));
    return LocalDate.of(
            moment.group("bc") == null ? year : 1 - year,
            Integer.parseInt(moment.group("month")),
            Integer.parseInt(moment.group("day")))
        .toEpochDay();
  }

  private static long time(String text) {
    return text.startsWith("24:")
        ? PostgresText.MICROS_A_DAY
        : LocalTime.parse(text).toNanoOfDay() / 1000;
  }
}
