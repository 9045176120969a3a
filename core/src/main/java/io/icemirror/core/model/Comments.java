package io.icemirror.core.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the source says about a table and its columns. No comment is empty.
 *
 * @param columns by {@link Column#slot}, so that a comment follows renames and changes of type
 */
public record Comments(
    @Nullable String table, @JsonSetter(nulls = Nulls.AS_EMPTY) Map<Integer, String> columns) {
  public static final Comments NONE = new Comments(null, Map.of());

  public Comments {
    columns = Collections.unmodifiableMap(new TreeMap<>(columns));
  }

  public Optional<String> on(Column column) {
    return Optional.ofNullable(columns.get(column.slot()));
  }

  /** Returns the comments on the table and on these columns. */
  Comments limitedTo(List<Column> kept) {
    if (columns.isEmpty()) {
      return this;
    }
    Map<Integer, String> left = new TreeMap<>();
    kept.forEach(column -> on(column).ifPresent(text -> left.put(column.slot(), text)));
    return new Comments(table, left);
  }
}
