package io.icemirror.core.storage;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Parallel;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The log's location, and small versioned JSON documents in it. Paths are relative to it. */
public record Store(FileIO io, String root) {
  record Document(int format, JsonNode content) {}

  /** No document that a command or the job writes to be polled comes near this. */
  private static final int LARGEST_POLLED_BYTES = 16 << 20;

  public boolean isLocal() {
    return io instanceof LocalFileIO;
  }

  public Parallel parallel() {
    return new Parallel(isLocal() ? 1 : 8);
  }

  public String locate(String path) {
    return root + "/" + path;
  }

  /** Replaces the document in one step. */
  public void write(String path, Object content) {
    byte[] bytes = Json.bytes(new Document(Layout.DOCUMENT_FORMAT, Json.tree(content)));
    try (OutputStream out = io.newOutputFile(locate(path)).createOrOverwrite()) {
      out.write(bytes);
    } catch (IOException | RuntimeException e) {
      throw failure("write " + path, e);
    }
  }

  public <T> Optional<T> read(String path, Class<T> type) {
    byte[] bytes = readBytes(path, Integer.MAX_VALUE).orElse(null);
    if (bytes == null) {
      return Optional.empty();
    }
    try {
      Document document = Json.read(bytes, Document.class);
      Layout.requireKnownFormat(document.format(), Layout.DOCUMENT_FORMAT, locate(path));
      return Optional.of(Json.read(document.content(), type));
    } catch (RuntimeException e) {
      throw failure("read " + path, e);
    }
  }

  /**
   * Writes a document whose content is one list under a field, without holding the list.
   *
   * @param items passes each item to the consumer that it is given. If it throws, a part of the
   *     document may stay at the path
   */
  public <T> void writeList(String path, String field, Consumer<Consumer<T>> items) {
    try (OutputStream out =
        new BufferedOutputStream(io.newOutputFile(locate(path)).createOrOverwrite())) {
      String start =
          "{\"format\":%d,\"content\":{\"%s\":[".formatted(Layout.DOCUMENT_FORMAT, field);
      out.write(start.getBytes(StandardCharsets.UTF_8));
      AtomicBoolean begun = new AtomicBoolean();
      items.accept(
          item -> {
            try {
              if (begun.getAndSet(true)) {
                out.write(',');
              }
              out.write(Json.bytes(item));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
      out.write("]}}".getBytes(StandardCharsets.UTF_8));
    } catch (IOException | RuntimeException e) {
      throw failure("write " + path, e);
    }
  }

  /**
   * Passes on the items of such a list one by one, for as long as the reader returns true.
   *
   * @return false if there is no such document
   */
  public <T> boolean readList(String path, String field, Class<T> type, Predicate<T> reader) {
    try (InputStream in = io.newInputFile(locate(path)).newStream();
        JsonParser json = Json.parser(in)) {
      while (json.nextToken() != JsonToken.START_ARRAY || !field.equals(json.currentName())) {
        if (!json.hasCurrentToken()) {
          throw new IOException("It has no list of " + field);
        }
        if (json.hasToken(JsonToken.VALUE_NUMBER_INT) && "format".equals(json.currentName())) {
          Layout.requireKnownFormat(json.getIntValue(), Layout.DOCUMENT_FORMAT, locate(path));
        }
      }
      for (boolean more = true; more && json.nextToken() != JsonToken.END_ARRAY; ) {
        more = reader.test(json.readValueAs(type));
      }
      return true;
    } catch (NotFoundException e) {
      requireAbsent(path, e);
      return false;
    } catch (IOException | RuntimeException e) {
      throw failure("read " + path, e);
    }
  }

  /** Iceberg also calls a local file not found if it may not be opened. */
  private void requireAbsent(String path, NotFoundException notFound) {
    if (String.valueOf(notFound.getCause()).contains("Permission denied")) {
      throw failure("read " + path, notFound);
    }
  }

  /** Returns at most so many of a file's first bytes; empty if there is no such file. */
  private Optional<byte[]> readBytes(String path, int most) {
    try (InputStream in = io.newInputFile(locate(path)).newStream()) {
      return Optional.of(in.readNBytes(most));
    } catch (NotFoundException e) {
      requireAbsent(path, e);
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      throw failure("read " + path, e);
    }
  }

  /**
   * Reads a document that the job can do without. If the storage answers, but not with such a
   * document, this says what is wrong with it and returns nothing.
   */
  public <T> Optional<T> readIfSound(String path, Class<T> type, Consumer<String> unsound) {
    // A folder cannot be read, and opening a named pipe would wait for ever.
    if (isLocal() && isSpecial(locate(path))) {
      unsound.accept("it is not a plain file");
      return Optional.empty();
    }
    byte[] bytes = readBytes(path, LARGEST_POLLED_BYTES + 1).orElse(null);
    if (bytes == null) {
      return Optional.empty();
    }
    String problem = "it is too large";
    if (bytes.length <= LARGEST_POLLED_BYTES) {
      try {
        Document document = Json.read(bytes, Document.class);
        if (document.format() <= Layout.DOCUMENT_FORMAT) {
          return Optional.of(Json.read(document.content(), type));
        }
        problem = "it has format %d, from a newer icemirror".formatted(document.format());
      } catch (RuntimeException e) {
        problem = "it is malformed, or of a kind that this icemirror does not know";
      }
    }
    unsound.accept(problem);
    return Optional.empty();
  }

  private static boolean isSpecial(String location) {
    try {
      return !Files.readAttributes(Path.of(location), BasicFileAttributes.class).isRegularFile();
    } catch (IOException | InvalidPathException absent) {
      return false;
    }
  }

  public boolean exists(String path) {
    try {
      return io.newInputFile(locate(path)).exists();
    } catch (RuntimeException e) {
      throw failure("look for " + path, e);
    }
  }

  public void delete(String path) {
    try {
      io.deleteFile(locate(path));
    } catch (RuntimeException e) {
      throw failure("delete " + path, e);
    }
  }

  /** Returns when each file in a folder or below it was written, by its path. */
  public SortedMap<String, Long> list(String folder) {
    SortedMap<String, Long> found = new TreeMap<>();
    try {
      for (FileInfo file : ((SupportsPrefixOperations) io).listPrefix(locate(folder) + "/")) {
        found.put(relative(file.location()), file.createdAtMillis());
      }
    } catch (RuntimeException e) {
      throw failure("list " + folder, e);
    }
    return found;
  }

  public void deleteFolder(String folder) {
    ((SupportsPrefixOperations) io).deletePrefix(locate(folder) + "/");
  }

  String relative(String location) {
    if (!location.startsWith(root + "/")) {
      throw new IllegalArgumentException("%s is not in %s".formatted(location, root));
    }
    return location.substring(root.length() + 1);
  }

  /** Returns what to tell the user when the storage or the catalog fails. */
  public MirrorException failure(String doing, Exception cause) {
    Optional<MirrorException> explained = MirrorException.in(cause);
    if (explained.isPresent()) {
      return explained.get();
    }
    return new MirrorException(
        MirrorException.Kind.PASSING,
        "Cannot %s in the log at %s: %s. Check that log.location and its catalog can be reached, have free space, and may be written by this user."
            .formatted(doing, root, MirrorException.describe(cause)),
        cause);
  }
}
