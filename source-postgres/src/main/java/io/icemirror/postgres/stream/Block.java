package io.icemirror.postgres.stream;

import io.icemirror.core.commit.BlockHeader;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.rows.RelationLayout;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * The raw bytes of many whole transactions, or of a fragment of one, with what is needed to read
 * them. It is one Flink record, and is never stored.
 *
 * @param layouts the JSON of a {@link RelationLayout} for each relation in the block, by OID
 * @param offset where the messages start in {@code bytes}; they run to its end
 */
public record Block(BlockHeader header, Map<Long, ByteBuffer> layouts, byte[] bytes, int offset) {
  /** The size at which a block is sent without waiting for more. */
  public static final int FULL_BYTES = 1 << 20;

  static byte[] encode(BlockHeader header, Collection<Route> routes, byte[] messages, int length) {
    byte[] head = Json.bytes(header);
    int size = 2 * Integer.BYTES + head.length + length;
    for (Route route : routes) {
      size += Long.BYTES + Integer.BYTES + route.layoutJson().length;
    }
    ByteBuffer out = ByteBuffer.allocate(size).putInt(head.length).put(head).putInt(routes.size());
    for (Route route : routes) {
      out.putLong(route.relation().oid()).putInt(route.layoutJson().length).put(route.layoutJson());
    }
    return out.put(messages, 0, length).array();
  }

  public static Block decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    BlockHeader header = Json.read(text(next(in)), BlockHeader.class);
    Map<Long, ByteBuffer> layouts = new HashMap<>();
    for (int count = in.getInt(); count > 0; count--) {
      layouts.put(in.getLong(), next(in));
    }
    return new Block(header, layouts, bytes, in.position());
  }

  static String text(ByteBuffer utf8) {
    return StandardCharsets.UTF_8.decode(utf8.duplicate()).toString();
  }

  private static ByteBuffer next(ByteBuffer in) {
    int length = in.getInt();
    ByteBuffer piece = in.slice(in.position(), length);
    in.position(in.position() + length);
    return piece;
  }
}
