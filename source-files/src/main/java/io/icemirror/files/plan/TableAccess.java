package io.icemirror.files.plan;

import io.icemirror.core.log.Lake;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.table.Evolution;
import io.icemirror.files.table.IcebergTables;
import io.icemirror.files.table.PipeTable;
import io.icemirror.sql.tables.TableCatalog;
import java.util.Optional;

/** Gives the planner its tables, from the target or from the log's catalog. */
final class TableAccess {
  private final TableCatalog tables;
  private final IcebergTables iceberg;

  TableAccess(Lake lake, TableCatalog tables) {
    this.tables = tables;
    iceberg = new IcebergTables(lake);
  }

  Optional<PipeTable> find(ResolvedPipe pipe) {
    return pipe.pipe().iceberg()
        ? iceberg.find(pipe.copy().table())
        : tables.find(pipe.copy().table().asTable()).map(PipeTable::of);
  }

  void evolve(ResolvedPipe pipe, PipeTable table, Evolution evolution) {
    if (pipe.pipe().iceberg()) {
      iceberg.evolve(pipe.copy().table(), evolution);
    } else {
      tables.alter(table.name(), evolution.toChange());
    }
  }

  void tendHistory() {
    tables.keepLoadHistory();
  }
}
