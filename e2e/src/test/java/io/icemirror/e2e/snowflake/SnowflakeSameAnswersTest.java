package io.icemirror.e2e.snowflake;

import io.icemirror.e2e.harness.TestTarget;
import io.icemirror.e2e.meaning.SameAnswersTest;
import java.nio.file.Path;

class SnowflakeSameAnswersTest extends SameAnswersTest {
  @Override
  protected TestTarget target(Path folder) {
    return StandInTarget.stage(folder);
  }
}
