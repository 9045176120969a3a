package io.icemirror.job.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.sql.result.ResultType;
import io.icemirror.sql.result.RowSink;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FormatTest {
  private static String print(Format format) {
    StringWriter text = new StringWriter();
    RowSink sink = format.printer(new PrintWriter(text));
    sink.begin(
        Stream.of("n", "note", "n").map(name -> new RowSink.Field(name, ResultType.TEXT)).toList());
    sink.row(Arrays.asList(new BigDecimal("1E-9"), "a,\"b\"\nc", Arrays.asList(true, null)));
    sink.row(Arrays.asList(Double.NaN, "", null));
    sink.end();
    return text.toString();
  }

  @Test
  void jsonKeepsTypesAndEveryColumn() {
    assertThat(print(Format.JSON))
        .isEqualTo(
            """
            {"n":0.000000001,"note":"a,\\"b\\"\\nc","n_1":[true,null]}
            {"n":"NaN","note":"","n_1":null}
            """);
  }

  @Test
  void csvTellsNullFromEmptyText() {
    assertThat(print(Format.CSV))
        .isEqualTo("n,note,n\n0.000000001,\"a,\"\"b\"\"\nc\",\"[true,null]\"\nNaN,\"\",\n");
  }

  @Test
  void aTableHasOneLineForEachRow() {
    assertThat(print(Format.TABLE))
        .isEqualTo(
            """
                      n  note      n
            -----------  --------  -----------
            0.000000001  a,"b"\\nc  [true,null]
                    NaN            NULL
            (2 rows)
            """);
  }
}
