package io.icemirror.job.output;

import io.icemirror.sql.result.RowSink;
import java.io.PrintWriter;

/** The ways to print the results of queries. */
public enum Format {
  TABLE,
  CSV,
  JSON;

  public RowSink printer(PrintWriter out) {
    return switch (this) {
      case TABLE -> new TablePrinter(out);
      case CSV -> new CsvPrinter(out);
      case JSON -> new JsonPrinter(out);
    };
  }
}
