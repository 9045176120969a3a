package io.icemirror.e2e.snowflake;

import io.icemirror.e2e.cases.CasesTest;
import io.icemirror.e2e.harness.TestTarget;
import java.nio.file.Path;
import java.util.List;

/** All cases take minutes here, so they need the property snowflake.job. */
class SnowflakeCasesTest extends CasesTest {
  /** A few of each kind: values, keys, large values, columns, tables and partitions. */
  private static final List<String> SAMPLE =
      List.of(
          "arrays-nulls-and-quoting",
          "json-values",
          "numeric-precision-and-scale",
          "quoted-identifiers",
          "primary-key-update",
          "keyless-duplicates-and-nulls",
          "toast-unchanged-on-update",
          "add-column-constant-default",
          "swap-column-names",
          "widen-column-types",
          "swap-tables",
          "truncate-then-insert",
          "partition-detach");

  @Override
  protected String defaultCases() {
    return Boolean.getBoolean("snowflake.job") ? super.defaultCases() : String.join("|", SAMPLE);
  }

  @Override
  protected TestTarget target(Path folder) {
    return StandInTarget.stage(folder);
  }
}
