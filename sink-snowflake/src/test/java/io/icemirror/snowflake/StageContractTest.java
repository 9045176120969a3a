package io.icemirror.snowflake;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.targetsql.SqlTargetFactory;
import io.icemirror.testkit.contract.TargetContract;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;

class StageContractTest extends TargetContract {
  @RegisterExtension final WithStandIn standIn = new WithStandIn();

  @Override
  protected SqlTargetFactory target(Path folder, ApplyConfig apply) {
    return Setup.STAGE.factory(standIn.in(folder), folder, apply);
  }
}
