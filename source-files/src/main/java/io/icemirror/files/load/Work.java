package io.icemirror.files.load;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableShape;
import io.icemirror.files.model.FileFormat;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.TableColumn;
import io.icemirror.files.table.Evolution;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a loader must know to load some files of one pipe.
 *
 * @param seen the number of the last load record that the planner knew
 * @param logTable with {@code shape}, the table in the log; 0 and null for an Iceberg table
 * @param batch what the rows get as their commit LSN
 */
public record Work(
    String id,
    String run,
    long epoch,
    long seen,
    Pipe pipe,
    String defaultSchema,
    String url,
    FileFormat format,
    List<TableColumn> columns,
    boolean evolves,
    int logTable,
    @Nullable TableShape shape,
    long batch) {
  /**
   * What the planner learns of the work. If it ended, a file that is in neither list has vanished.
   *
   * @param ended false if nothing was loaded, and all files are to be tried again
   * @param submission the path of the submission with the {@code submitted} files
   * @param unsettled files that are still being written
   * @param evolution what the table needs first
   * @param fault why the pipe cannot load at present
   */
  public record Outcome(
      String id,
      boolean ended,
      @Nullable String submission,
      List<String> submitted,
      List<String> unsettled,
      @Nullable Evolution evolution,
      @Nullable String fault) {
    /** Returns the outcome of work whose loader is gone. */
    public static Outcome lost(String id) {
      return new Outcome(id, false, null, List.of(), List.of(), null, null);
    }

    public static Outcome faulted(String id, Throwable cause) {
      return new Outcome(
          id, false, null, List.of(), List.of(), null, MirrorException.describe(cause));
    }

    static Outcome needing(String id, Evolution evolution) {
      return new Outcome(id, false, null, List.of(), List.of(), evolution, null);
    }
  }
}
