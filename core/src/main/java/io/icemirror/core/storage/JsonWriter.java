package io.icemirror.core.storage;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes users' values, nested in maps and lists, as JSON. Unlike {@link Json}, it keeps nulls and
 * leaves the spelling of each value to its caller. NaN and the infinities, which JSON lacks, become
 * strings. Thread-safe.
 */
public final class JsonWriter {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();

  private final Function<Object, String> spelling;
  private final Predicate<Object> isNumeral;

  /**
   * Makes a writer.
   *
   * @param spelling gives the text of a key, a number, or a value that becomes a string
   * @param isNumeral picks the values, other than a {@link Number}, whose text is a JSON number
   */
  public JsonWriter(Function<Object, String> spelling, Predicate<Object> isNumeral) {
    this.spelling = spelling;
    this.isNumeral = isNumeral;
  }

  public String text(@Nullable Object value) {
    StringWriter text = new StringWriter();
    write(text, value);
    return text.toString();
  }

  /** Neither flushes nor closes {@code out}. */
  public void write(Writer out, @Nullable Object value) {
    try (JsonGenerator json = FACTORY.createGenerator(out)) {
      write(json, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value instanceof Number number
        ? Double.isFinite(number.doubleValue())
        : isNumeral.test(value)) {
      json.writeNumber(spelling.apply(value));
    } else if (value instanceof List<?> items) {
      json.writeStartArray();
      for (Object item : items) {
        write(json, item);
      }
      json.writeEndArray();
    } else if (value instanceof Map<?, ?> entries) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        json.writeFieldName(spelling.apply(entry.getKey()));
        write(json, entry.getValue());
      }
      json.writeEndObject();
    } else {
      json.writeString(spelling.apply(value));
    }
  }
}
