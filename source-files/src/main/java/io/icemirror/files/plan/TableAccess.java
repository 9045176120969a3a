package io.icemirror.files.plan;

import io.icemirror.core.log.Lake;
import io.icemirror.files.table.Evolution;
import io.icemirror.files.table.IcebergTables;
import io.icemirror.files.table.PipeTable;
import io.icemirror.files.table.TargetTables;
import io.icemirror.sql.session.SqlSession;
import io.icemirror.targetsql.SqlTarget;
import io.icemirror.targetsql.SqlTargetFactory;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives the planner its tables. It holds the target only for one look or one change. */
final class TableAccess implements AutoCloseable {
  private final SqlTarget target;
  private final TargetTables tables;
  private final IcebergTables iceberg;
  private @Nullable SqlSession session;

  TableAccess(String mirror, Lake lake, SqlTargetFactory factory) {
    target = factory.create(mirror, lake.config(), lake.clock());
    iceberg = new IcebergTables(lake);
    tables = new TargetTables(factory, (statement, sink) -> session().execute(statement, sink));
  }

  PipeTable history() {
    return tables.history();
  }

  Optional<PipeTable> find(ResolvedPipe pipe) {
    try {
      return pipe.pipe().iceberg()
          ? iceberg.find(pipe.copy().table())
          : tables.find(pipe.copy().table());
    } finally {
      release();
    }
  }

  void evolve(ResolvedPipe pipe, PipeTable table, Evolution evolution) {
    try {
      if (pipe.pipe().iceberg()) {
        iceberg.evolve(pipe.copy().table(), evolution);
      } else {
        tables.evolve(table.name(), evolution);
      }
    } finally {
      release();
    }
  }

  void tendHistory() {
    try {
      tables.tendHistory();
    } finally {
      release();
    }
  }

  @Override
  public void close() {
    target.close();
  }

  private SqlSession session() throws InterruptedException {
    session = session == null ? target.openSql() : session;
    return session;
  }

  private void release() {
    SqlSession open = session;
    session = null;
    if (open != null) {
      open.close();
    }
  }
}
