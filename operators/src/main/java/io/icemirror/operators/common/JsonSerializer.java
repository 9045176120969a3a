package io.icemirror.operators.common;

import io.icemirror.core.storage.Json;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Serializes a record as JSON, and refuses the state of a later version. */
public final class JsonSerializer<T> implements SimpleVersionedSerializer<T> {
  private final Class<T> type;
  private final int version;

  public JsonSerializer(Class<T> type, int version) {
    this.type = type;
    this.version = version;
  }

  @Override
  public int getVersion() {
    return version;
  }

  @Override
  public byte[] serialize(T value) {
    return Json.bytes(value);
  }

  @Override
  public T deserialize(int storedVersion, byte[] bytes) throws IOException {
    if (storedVersion > version) {
      throw new IOException(
          "This savepoint was taken by a newer icemirror. Run that version, or start without a savepoint.");
    }
    return Json.read(bytes, type);
  }
}
