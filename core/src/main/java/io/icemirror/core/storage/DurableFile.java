package io.icemirror.core.storage;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A local file that is forced to disk, with its folder, when its stream is closed. */
public final class DurableFile implements OutputFile {
  private final Path path;

  DurableFile(Path path) {
    this.path = path;
  }

  /** Makes a folder and its parents, durably. */
  public static void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      createFolder(parent(folder));
      Files.createDirectories(folder);
      force(parent(folder));
    }
  }

  @Override
  public PositionOutputStream create() {
    try {
      createFolder(parent(path));
      if (Files.exists(path)) {
        throw new AlreadyExistsException("File already exists: %s", path);
      }
      return new Output(Files.createFile(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Readers see the old contents until the stream is closed, and the whole of the new after. */
  @Override
  public PositionOutputStream createOrOverwrite() {
    try {
      createFolder(parent(path));
      return new Output(Path.of(path + "." + Layout.randomName() + Layout.TEMPORARY));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String location() {
    return path.toString();
  }

  @Override
  public InputFile toInputFile() {
    return org.apache.iceberg.Files.localInput(path.toFile());
  }

  private static Path parent(Path path) {
    return Objects.requireNonNull(path.toAbsolutePath().getParent());
  }

  private static void force(Path folder) throws IOException {
    // A pending interrupt would close the channel, and so fail a write that has all but succeeded.
    boolean interrupted = Thread.interrupted();
    try (FileChannel channel = FileChannel.open(folder)) {
      channel.force(true);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private final class Output extends PositionOutputStream {
    private final Path written;
    private final FileOutputStream file;
    private final OutputStream buffer;
    private long position;
    private boolean torn;
    private boolean closed;

    Output(Path written) throws IOException {
      this.written = written;
      this.file = new FileOutputStream(written.toFile());
      this.buffer = new BufferedOutputStream(file);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      try {
        buffer.write(bytes, offset, length);
        position += length;
      } catch (IOException e) {
        torn = true;
        throw e;
      }
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      try (file) {
        if (torn) {
          throw new IOException("Could not write all of " + path);
        }
        buffer.flush();
        file.getFD().sync();
      } catch (IOException e) {
        // On a full disk, each retry would otherwise leave one more piece behind.
        Files.deleteIfExists(written);
        throw e;
      }
      if (!written.equals(path)) {
        Files.move(written, path, StandardCopyOption.ATOMIC_MOVE);
      }
      force(parent(path));
    }
  }
}
