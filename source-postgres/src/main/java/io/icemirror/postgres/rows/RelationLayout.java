package io.icemirror.postgres.rows;

import io.icemirror.core.model.TableShape;
import io.icemirror.postgres.values.Reading;
import java.util.List;
import java.util.Map;

/**
 * How to read one relation's tuples in the stream.
 *
 * @param fields for each column of a tuple, the field that takes it, or 0 to skip it
 * @param readings by field, those that are not {@link Reading#isPlain}. Every block repeats them
 */
public record RelationLayout(
    long oid,
    int table,
    long part,
    TableShape shape,
    List<Integer> fields,
    Map<Integer, Reading> readings) {
  public RelationLayout {
    fields = List.copyOf(fields);
    readings = Map.copyOf(readings);
  }

  Reading readingOf(int field) {
    return readings.getOrDefault(field, Reading.PLAIN);
  }
}
