package io.icemirror.files.format;

import io.icemirror.core.model.MirrorException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Room outside the heap, in a temporary file that is mapped into memory. */
final class ScratchFile implements AutoCloseable {
  private static final int FILL_BYTES = 1 << 20;

  private @Nullable FileChannel file;
  private long size;

  /** Returns a buffer that must not be touched after {@link #close}. */
  ByteBuffer allocate(int bytes) {
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("icemirror-pages-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      // A full disk is an exception here. Behind a mapping it would be a signal that ends the JVM.
      ByteBuffer zeros = ByteBuffer.allocate(Math.min(bytes, FILL_BYTES));
      long start = size;
      while (size < start + bytes) {
        size +=
            file.write(
                zeros.clear().limit((int) Math.min(zeros.capacity(), start + bytes - size)), size);
      }
      return file.map(FileChannel.MapMode.READ_WRITE, start, bytes);
    } catch (IOException e) {
      throw new MirrorException(
          MirrorException.Kind.PASSING,
          "Cannot unpack a page of %,d bytes in %s: %s. Make room there."
              .formatted(bytes, System.getProperty("java.io.tmpdir"), MirrorException.describe(e)),
          e);
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      try (FileChannel closing = file) {
        // The mappings, and so the disk space, would stay until they are collected.
        closing.truncate(0);
      }
    }
  }
}
