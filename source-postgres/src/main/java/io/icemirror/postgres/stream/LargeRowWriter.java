package io.icemirror.postgres.stream;

import io.icemirror.core.model.Operation;
import io.icemirror.postgres.rows.ChangeWriter;
import io.icemirror.postgres.rows.RelationLayout;
import java.sql.SQLException;
import java.util.List;

/**
 * Writes large rows to log files where the stream is read. On its way to a writer a row would be
 * copied several times, and a run of them would fill every queue. The work is done on another
 * thread, so that the reader can keep its connection alive while it waits for slow storage.
 */
final class LargeRowWriter implements AutoCloseable {
  private final ChangeWriter writer;
  private final SideWork sideWork;
  private boolean holdsRows;

  LargeRowWriter(ChangeWriter writer, KeepAlive keepAlive) {
    this.writer = writer;
    this.sideWork = new SideWork("write a large row", keepAlive);
  }

  /** See {@link ChangeWriter#writeLarge}. */
  void write(RelationLayout layout, byte[] data, List<byte[]> outside)
      throws SQLException, InterruptedException {
    holdsRows = true;
    sideWork.await(
        () -> {
          writer.writeLarge(layout, data, outside);
          return true;
        });
  }

  boolean holdsRows() {
    return holdsRows;
  }

  /** Returns the files since the last call, all durable. */
  List<Operation.Changed> flush() throws SQLException, InterruptedException {
    if (!holdsRows) {
      return List.of();
    }
    holdsRows = false;
    return sideWork.await(writer::flush);
  }

  /** Deletes unfinished files, once the write that may be under way has ended. */
  @Override
  public void close() {
    sideWork.finish(writer::close);
  }
}
