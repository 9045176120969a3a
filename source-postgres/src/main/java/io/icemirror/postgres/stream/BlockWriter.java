package io.icemirror.postgres.stream;

import io.icemirror.core.commit.BlockHeader;
import io.icemirror.core.commit.Report;
import io.icemirror.core.log.Lake;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.rows.ChangeWriter;
import io.icemirror.postgres.rows.RelationLayout;
import io.icemirror.postgres.values.Codecs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes blocks to log files, and reports which blocks the files hold. Used by one thread. */
public final class BlockWriter implements AutoCloseable {
  private final Lake lake;
  private final Codecs codecs;
  private final Consumer<Report> reports;
  private final List<BlockHeader> written = new ArrayList<>();
  private final Map<Long, RelationLayout> layouts = new HashMap<>();

  /** Spares parsing a layout again for every block. */
  private final Map<Long, ByteBuffer> layoutSources = new HashMap<>();

  private @Nullable ChangeWriter writer;

  public BlockWriter(Lake lake, Codecs codecs, Consumer<Report> reports) {
    this.lake = lake;
    this.codecs = codecs;
    this.reports = reports;
  }

  /** Returns the number of log rows that the block made. */
  public long write(Block block) {
    if (!written.isEmpty() && written.get(0).segment() != block.header().segment()) {
      flush();
    }
    if (writer == null) {
      writer = new ChangeWriter(lake, block.header().epoch(), codecs);
    }
    block
        .layouts()
        .forEach(
            (oid, json) -> {
              if (!json.equals(layoutSources.get(oid))) {
                layouts.put(oid, Json.read(Block.text(json), RelationLayout.class));
                layoutSources.put(
                    oid, ByteBuffer.allocate(json.remaining()).put(json.duplicate()).flip());
              }
            });
    long before = writer.rows();
    writer.write(layouts, block.bytes(), block.offset(), block.bytes().length - block.offset());
    written.add(block.header());
    return writer.rows() - before;
  }

  /** Makes all that was written durable, and reports it. */
  public void flush() {
    if (writer != null && !written.isEmpty()) {
      reports.accept(
          new Report.Written(
              written.get(0).epoch(), List.copyOf(written), List.copyOf(writer.flush())));
      written.clear();
    }
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.close();
    }
  }
}
