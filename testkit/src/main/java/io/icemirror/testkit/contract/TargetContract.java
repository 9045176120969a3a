package io.icemirror.testkit.contract;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.core.runtime.Faults;
import io.icemirror.targetsql.SqlTargetFactory;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The whole contract. Each test gets a new log and must be given an empty target. */
public abstract class TargetContract
    implements RowsContract,
        SnapshotContract,
        SchemaContract,
        WideningContract,
        SpellingContract,
        CommentsContract,
        ViewsContract,
        RecoveryContract,
        DamageContract,
        ModelContract {
  private @Nullable Rig rig;

  /** Returns the settings of the target. Within one test, all calls must name the same target. */
  protected abstract SqlTargetFactory target(Path folder, ApplyConfig apply);

  @BeforeEach
  void setUpRig(@TempDir Path folder) {
    rig = new Rig(folder, apply -> target(folder, apply));
  }

  @AfterEach
  void closeRig() {
    Faults.handleWith(point -> {});
    rig().close();
  }

  @Override
  public Rig rig() {
    return Objects.requireNonNull(rig);
  }
}
