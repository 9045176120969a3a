package io.icemirror.operators.apply;

import io.icemirror.core.apply.Applier;
import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.log.Lake;
import io.icemirror.core.runtime.Loop;
import io.icemirror.files.admin.PipeStatements;
import io.icemirror.operators.common.AppendSignal;
import io.icemirror.operators.common.MirrorSpec;
import io.icemirror.postgres.verify.ScheduledVerification;
import io.icemirror.sql.session.StatementProvider;
import io.icemirror.sql.session.TaskHost;
import io.icemirror.sql.session.UserSql;
import io.icemirror.targetsql.SqlTargetFactory;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The loops that keep the target, all on one lake. Thread-safe. */
final class TargetServices implements AutoCloseable {
  private final String run;
  private final Applier applier;
  private final Loop applying;
  private final Runnable wake;
  private final @Nullable ScheduledVerification verification;

  TargetServices(MirrorSpec spec, String run, Lake lake, Consumer<Throwable> onFatal) {
    this.run = run;
    List<StatementProvider> forTasks = List.of(new PipeStatements(spec.name(), lake, spec.pipes()));
    applier =
        new Applier(
            lake,
            spec.name(),
            run,
            spec.target(),
            target -> target.capability(TaskHost.class).map(host -> host.backgroundWork(forTasks)));
    verification =
        spec.source() == null || spec.verifyInterval() == null
            ? null
            : new ScheduledVerification(
                lake,
                run,
                spec.source(),
                SqlTargetFactory.require(spec.target(), "target.verify-interval"),
                applier.target().capability(UserSql.class).orElseThrow(),
                spec.verifyInterval());
    applying = applier.start(onFatal);
    wake = applying::wake;
    AppendSignal.listen(run, wake);
  }

  ApplyStatus applyStatus() {
    return applier.status();
  }

  Optional<ScheduledVerification> verification() {
    return Optional.ofNullable(verification);
  }

  @Override
  public void close() {
    AppendSignal.forget(run, wake);
    verification().ifPresent(ScheduledVerification::close);
    applying.close();
  }
}
