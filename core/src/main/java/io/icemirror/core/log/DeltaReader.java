package io.icemirror.core.log;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.TableShape;
import io.icemirror.core.plan.Delta;
import io.icemirror.core.plan.Slice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of a {@link Delta} as rows of one shape, for a target that does not read the log
 * through SQL. It gives the rows that {@code LogSql} selects, and holds one row group at a time.
 *
 * <p>The snapshot's rows come first. Changes come file by file, and are not netted: their order in
 * the source is that of their commit LSNs and then their own. A value that an update left out is
 * null, and {@link RowMeta#unchanged} names its column. Not thread-safe.
 */
public final class DeltaReader implements AutoCloseable {
  private final Lake lake;
  private final Iterator<Slice> slices;
  private final Map<Integer, RowProjection> byShapeVersion = new HashMap<>();
  private @Nullable SliceRows current;

  /**
   * Makes a reader, and opens no file yet.
   *
   * @throws MirrorException if some column's older values cannot be given exactly
   */
  public DeltaReader(Lake lake, TableShape shape, Delta delta) {
    this.lake = lake;
    slices = delta.slices().iterator();
    for (Slice slice : delta.slices()) {
      byShapeVersion.computeIfAbsent(
          slice.file().shapeVersion(), version -> new RowProjection(shape, version));
    }
  }

  /**
   * Returns the next row, or null at the end. After a failure the reader can only be closed.
   *
   * @throws DamagedFileException before any row of a file that is not sound
   */
  public @Nullable DeltaRow next() {
    try {
      while (true) {
        DeltaRow row = current == null ? null : current.next();
        if (row != null) {
          return row;
        }
        close();
        if (!slices.hasNext()) {
          return null;
        }
        current = new SliceRows(slices.next());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    SliceRows closing = current;
    current = null;
    if (closing != null) {
      try {
        closing.file.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** The open file of one slice. */
  private final class SliceRows {
    private final Slice slice;
    private final RowProjection projection;
    private final List<Column> fields;
    private final LogFileReader file;

    SliceRows(Slice slice) throws IOException {
      this.slice = slice;
      projection = Objects.requireNonNull(byShapeVersion.get(slice.file().shapeVersion()));
      fields = new ArrayList<>(projection.storedFields());
      if (slice.versionInRows()) {
        fields.add(Column.DATA_VERSION);
      }
      file = new LogFileReader(lake, slice.file(), slice.position(), fields);
    }

    @Nullable DeltaRow next() throws IOException {
      for (RowMeta meta = file.next(); meta != null; meta = file.next()) {
        // A row outside the bounds is read too, since a cursor moves only by giving its value.
        @Nullable Object[] stored = new Object[fields.size()];
        for (int i = 0; i < stored.length; i++) {
          stored[i] = file.field(i).nextValue(fields.get(i).type());
        }
        if (slice.bounds().contains(meta.position(), meta.commitLsn())) {
          int dataVersion =
              slice.versionInRows()
                  ? (Integer) Objects.requireNonNull(stored[stored.length - 1])
                  : slice.dataVersion();
          return new DeltaRow(projection.meta(meta), dataVersion, projection.values(stored));
        }
      }
      return null;
    }
  }
}
