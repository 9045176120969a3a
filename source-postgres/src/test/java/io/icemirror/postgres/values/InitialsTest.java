package io.icemirror.postgres.values;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.core.storage.Json;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitialsTest {
  private static Optional<JsonNode> initial(String text, ValueType type) {
    return Initials.of(text, Reading.PLAIN, type, new Codecs(TargetLimits.NONE, null));
  }

  @ParameterizedTest
  @CsvSource({
    "BOOLEAN, t, true",
    "LONG, -9223372036854775808, -9223372036854775808",
    "FLOAT, 0.1, 0.10000000149011612",
    "DOUBLE, -0, -0.0",
    "DATE, 0099-01-02, 0099-01-02",
    "DATE, infinity, infinity",
    "TIME, 10:00:00, 10:00:00",
    "TIME, 24:00:00, 24:00:00",
    "TIMESTAMPTZ, -infinity, -infinity",
    "TIMESTAMP, 1969-12-31 23:59:59.25, 1969-12-31 23:59:59.25",
    "TIMESTAMPTZ, 1900-01-01 00:00:00-00:19:32, 1900-01-01 00:19:32+00",
    "BINARY, \\x00ff, 00ff",
    "STRING, ü\\x, ü\\x"
  })
  void spellsAValueAsSqlCastsIt(Kind kind, String text, String expected) {
    assertThat(initial(text, ValueType.of(kind)).map(JsonNode::textValue)).contains(expected);
  }

  @Test
  void spellsAListElementByElement() {
    assertThat(initial("{-1.5,NULL}", ValueType.decimal(38, 9).asList()).map(Json::write))
        .contains("[\"-1.500000000\",null]");
    assertThat(initial("{}", ValueType.of(Kind.INT).asList()).map(Json::write)).contains("[]");
  }

  @ParameterizedTest
  @CsvSource({"DATE, 10000-01-01", "TIMESTAMP, 0001-01-01 00:00:00 BC"})
  void hasNothingForAYearThatSqlSpellsInManyWays(Kind kind, String text) {
    assertThat(initial(text, ValueType.of(kind))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "BOOLEAN, ''",
    "SMALLINT, 32768",
    "INT, 1.5",
    "LONG, 9223372036854775808",
    "DOUBLE, one",
    "DATE, 01-02-2020",
    "DATE, 2020-02-30",
    "TIME, 10:00:00+01",
    "TIMESTAMPTZ, 2020-01-02 03:04:05 CET",
    "UUID, 1234",
    "BINARY, ab\\000"
  })
  void textOfAnotherFormIsUnfitRatherThanMisread(Kind kind, String text) {
    assertThat(initial(text, ValueType.of(kind))).isEmpty();
  }
}
