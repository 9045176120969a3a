package io.icemirror.operators.pipes;

import io.icemirror.files.stage.StagedSplit;
import java.io.IOException;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Writes a split as Flink's file connector does, and then what pipes add. No state holds one. */
final class StagedSplitSerializer implements SimpleVersionedSerializer<StagedSplit> {
  @Override
  public int getVersion() {
    return 1;
  }

  @Override
  public byte[] serialize(StagedSplit split) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    SimpleVersionedSerialization.writeVersionAndSerialize(
        FileSourceSplitSerializer.INSTANCE, split.asPlainSplit(), out);
    out.writeLong(split.received());
    out.writeBoolean(split.named());
    out.writeLong(split.retried());
    return out.getCopyOfBuffer();
  }

  @Override
  public StagedSplit deserialize(int version, byte[] bytes) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    return new StagedSplit(
        SimpleVersionedSerialization.readVersionAndDeSerialize(
            FileSourceSplitSerializer.INSTANCE, in),
        in.readLong(),
        in.readBoolean(),
        in.readLong());
  }
}
