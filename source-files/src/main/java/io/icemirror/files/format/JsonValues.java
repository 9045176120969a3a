package io.icemirror.files.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.icemirror.files.model.FileFormat;
import io.icemirror.files.model.FormatOption;
import io.icemirror.files.model.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds nested values from Jackson's tokens. */
final class JsonValues {
  /** Our own limits speak before Jackson's. */
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  /** Jackson forgets its names when they become many, so only long ones can add up. */
  private static final int LONG_KEY = 100;

  private final RecordBudget budget;
  private final NameBudget longKeys = new NameBudget();
  private final boolean stripNulls;
  private final boolean allowDuplicates;
  private @Nullable String duplicate;

  JsonValues(FileFormat format, Limits limits) {
    budget = new RecordBudget(limits);
    stripNulls = format.flag(FormatOption.STRIP_NULL_VALUES, false);
    allowDuplicates = format.flag(FormatOption.ALLOW_DUPLICATE, false);
  }

  static @Nullable Object parse(String text) {
    JsonValues values = new JsonValues(FileFormat.UNSET, Limits.DEFAULT);
    try (JsonParser parser = FACTORY.createParser(text)) {
      if (parser.nextToken() != null) {
        Object value = values.read(parser, 1);
        if (parser.nextToken() == null) {
          values.endRecord();
          return value;
        }
      }
    } catch (IOException e) {
      // The value itself says more to a user than the parser's words.
    }
    throw BadData.inRecord(BadData.quote(text) + " is not JSON.");
  }

  void startRecord() {
    budget.startRecord();
    duplicate = null;
  }

  /** Notes a repeated key. It fails the record only once that has been read to its end. */
  void repeated(String key) {
    duplicate = allowDuplicates ? null : key;
  }

  void endRecord() {
    if (duplicate != null) {
      throw BadData.inRecord(
          "The key %s occurs twice in one object. Set ALLOW_DUPLICATE = TRUE to keep the last."
              .formatted(BadData.quote(duplicate)));
    }
  }

  /** Returns the object's next key; null at its end. */
  @Nullable String nextKey(JsonParser parser) throws IOException {
    String key = parser.nextFieldName();
    return key != null && key.length() > LONG_KEY ? longKeys.note(key) : key;
  }

  /** Reads the value that starts at the current token. */
  @Nullable Object read(JsonParser parser, int depth) throws IOException {
    budget.value(depth);
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser, depth);
      case START_ARRAY -> array(parser, depth);
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Numeral(parser.getText());
      case VALUE_TRUE -> Boolean.TRUE;
      case VALUE_FALSE -> Boolean.FALSE;
      default -> null;
    };
  }

  private Object object(JsonParser parser, int depth) throws IOException {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (String key = nextKey(parser); key != null; key = nextKey(parser)) {
      parser.nextToken();
      Object value = read(parser, depth + 1);
      if (object.containsKey(key)) {
        repeated(key);
      }
      if (value != null || !stripNulls) {
        object.put(key, value);
      }
    }
    return object;
  }

  private Object array(JsonParser parser, int depth) throws IOException {
    List<@Nullable Object> array = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      Object value = read(parser, depth + 1);
      if (value != null || !stripNulls) {
        array.add(value);
      }
    }
    return array;
  }
}
