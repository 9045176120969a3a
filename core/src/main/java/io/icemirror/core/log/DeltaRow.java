package io.icemirror.core.log;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row that a {@link DeltaReader} has read.
 *
 * <p>Values are in the log's own form, which unlike {@code java.time} holds the infinities and the
 * time 24:00:
 *
 * <ul>
 *   <li>SMALLINT, INT and DATE are Integers, LONG and the times are Longs. A date counts days since
 *       1970, and a time microseconds since midnight or 1970. Plus and minus {@code MAX_VALUE} are
 *       the infinities.
 *   <li>BOOLEAN, FLOAT and DOUBLE are Java's. A DECIMAL is a BigDecimal with the column's scale.
 *   <li>BINARY is a byte array, and every other kind a String.
 *   <li>A list is a List of those and of nulls.
 * </ul>
 *
 * @param values one for each of the shape's columns, in their order. Rows may share an array or a
 *     list, so none may be changed
 */
public record DeltaRow(RowMeta meta, int dataVersion, List<@Nullable Object> values) {}
