package io.icemirror.core.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;

/**
 * How far one source has come, in a JSON object that only that source reads. The log knows just its
 * {@code sequence}, which counts the versions, so that none is logged twice or out of order.
 */
public record Cursor(@JsonValue JsonNode json) {
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Cursor {}

  long sequence() {
    return json.path("sequence").asLong();
  }
}
