package io.icemirror.files.format;

import io.icemirror.core.model.MirrorException;
import io.icemirror.files.model.FileFormat;
import io.icemirror.files.model.FileType;
import io.icemirror.files.model.Limits;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.connector.file.src.reader.StreamFormat;
import org.jspecify.annotations.Nullable;

/** The records of one file. */
public interface RecordReader extends StreamFormat.Reader<Row> {
  /**
   * Returns the next record, or null at the end.
   *
   * @throws BadData after which the next call goes on, unless it is fatal
   */
  @Override
  @Nullable Row read() throws IOException;

  /** Returns the line that reading has reached, for faults that know no place. */
  long line();

  /** Opens a file. Any exception other than a {@link MirrorException} is the file's fault. */
  static RecordReader open(FileInput file, FileFormat format, WantedColumns wanted, Limits limits)
      throws IOException {
    if (format.type() == FileType.PARQUET) {
      return new ParquetRecords(file.onDisk(), format, limits);
    }
    if (format.type() == FileType.ORC) {
      return new OrcRecords(file.onDisk(), format, limits);
    }
    InputStream raw = file.open();
    try {
      InputStream bytes = Decompression.open(raw, format, limits);
      return switch (format.type()) {
        case CSV -> new CsvRecords(new TextInput(bytes, format, limits), format, wanted, limits);
        case JSON -> new JsonRecords(new TextInput(bytes, format, limits), format, wanted, limits);
        case XML -> new XmlRecords(new TextInput(bytes, format, limits), format, wanted, limits);
        default -> new AvroRecords(bytes, format, limits);
      };
    } catch (IOException | RuntimeException e) {
      raw.close();
      throw e;
    }
  }
}
