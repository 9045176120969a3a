package io.icemirror.postgres.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.model.TargetLimits;
import io.icemirror.core.model.ValueType;
import io.icemirror.postgres.config.Pin;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeMappingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "10 | 2 | decimal(10,2)",
        "38 | 38 | decimal(38,38)",
        "78 | 0 | decimal(38,0)",
        "65 | 30 | decimal(38,9)",
        "5 | -3 | decimal(8,0)",
        "36 | -3 | decimal(38,0)",
        "3 | 6 | decimal(6,6)",
        "3 | 39 | decimal(38,9)"
      })
  void aDeclaredNumericStartsAsADecimal(int precision, int scale, String expected) {
    PgType type = new PgType(PgType.NUMERIC, (precision << 16 | scale & 0x7ff) + 4, 0, ',');
    assertThat(TypeMapping.first(type, TargetLimits.NONE)).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "29 | 9 | decimal(38,9)",
        "1 | 2 | decimal(38,9)",
        "18 | 20 | decimal(38,20)",
        "0 | 38 | decimal(38,38)",
        "31 | 2 | decimal(38,7)",
        "38 | 0 | decimal(38,0)",
        "19 | 20 | string",
        "39 | 0 | string",
        "0 | 39 | string"
      })
  void aNumericIsTextOnlyOnceNoDecimalHoldsItsValues(int digits, int scale, String expected) {
    Extent extent = new Extent(digits, scale, Set.of());
    assertThat(
            TypeMapping.holding(
                PgType.of(PgType.NUMERIC), ValueType.decimal(38, 9), extent, TargetLimits.NONE))
        .hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1700 | 0 | Double Precision | double",
        "1700 | 0 | decimal( 9, 2 ) | decimal(9,2)",
        "1700 | 0 | numeric | decimal(38,9)",
        "1231 | 1700 | double | double[]",
        "1231 | 1700 | text | string",
        "1231 | 1700 | text[] | string[]",
        "1007 | 23 | integer[] | int[]",
        "790 | 0 | money | decimal(19,2)",
        "1184 | 0 | timestamptz | timestamptz",
        "1184 | 0 | date |",
        "25 | 0 | double |",
        "23 | 0 | int[] |"
      })
  void aPinMustSuitItsColumn(long oid, long element, String pin, String expected) {
    assertThat(
            TypeMapping.pinned(
                    new PgType(oid, -1, element, ','), Pin.parse(pin).type(), TargetLimits.NONE)
                .map(ValueType::toString)
                .orElse(null))
        .isEqualTo(expected);
  }
}
