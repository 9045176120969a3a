package io.icemirror.targetsql.verify;

import io.icemirror.core.model.Column;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sums the source's rows of a table with hashed columns. The key must not reach the source, so the
 * source sends each row's texts of those columns with a digest of the others, and the hashes are
 * finished here.
 */
final class HashedRows {
  private static final int ROW_DIGEST = 0;
  private static final int KEY_DIGEST = 1;
  private static final int FIRST_TEXT = 2;

  private static final class Group {
    private final List<@Nullable String> details;
    private long count;
    private BigInteger sum = BigInteger.ZERO;

    Group(List<@Nullable String> details) {
      this.details = details;
    }
  }

  private final SourceRows source;
  private final RowHash hash;
  private final List<Column> columns;
  private final List<Column> identity;
  private final List<Column> hashed;

  HashedRows(SourceRows source, RowHash hash, List<Column> columns, List<Column> identity) {
    this.source = source;
    this.hash = hash;
    this.columns = columns;
    this.identity = identity;
    this.hashed = columns.stream().filter(source::isHashed).toList();
  }

  /**
   * Returns each group's count and sum, then the key's hash and the shown values of one of its
   * rows.
   *
   * @param group gives the group of a row's hash
   * @param leftOut the hashes of keys
   */
  Map<Long, List<@Nullable String>> groups(
      Ranges ranges, LongUnaryOperator group, Set<Long> leftOut, List<Column> shown) {
    StringJoiner items = new StringJoiner(", ");
    items.add(hash.ofClear(columns, source::cell)).add(hash.ofClear(identity, source::cell));
    hashed.forEach(column -> items.add(source.cell(column).value()));
    for (Column column : shown) {
      items.add(source.isHashed(column) ? "NULL" : Comparison.shortened(source.cell(column)));
    }
    Map<Long, Group> groups = new HashMap<>();
    source.query(
        source.select(items.toString()),
        row -> {
          List<@Nullable String> hashes = keyedHashes(row);
          long ofRow = finish(row.get(ROW_DIGEST), columns, hashes);
          if (!ranges.contains(ofRow)) {
            return;
          }
          long ofKey = finish(row.get(KEY_DIGEST), identity, hashes);
          if (!leftOut.contains(ofKey)) {
            Group found =
                groups.computeIfAbsent(
                    group.applyAsLong(ofRow), id -> new Group(details(ofKey, shown, row, hashes)));
            found.count++;
            found.sum = found.sum.add(BigInteger.valueOf(ofRow));
          }
        });
    Map<Long, List<@Nullable String>> answers = new HashMap<>();
    groups.forEach(
        (id, found) -> {
          List<@Nullable String> cells = new ArrayList<>();
          cells.add(Long.toString(found.count));
          cells.add(found.sum.toString());
          cells.addAll(found.details);
          answers.put(id, cells);
        });
    return answers;
  }

  private List<@Nullable String> keyedHashes(List<@Nullable String> row) {
    List<@Nullable String> hashes = new ArrayList<>();
    for (String text : row.subList(FIRST_TEXT, FIRST_TEXT + hashed.size())) {
      hashes.add(text == null ? null : source.keyedHash(text));
    }
    return hashes;
  }

  private long finish(@Nullable String digest, List<Column> part, List<@Nullable String> hashes) {
    List<@Nullable String> own = new ArrayList<>();
    for (Column column : part) {
      if (source.isHashed(column)) {
        own.add(hashes.get(hashed.indexOf(column)));
      }
    }
    return RowHash.finish(Objects.requireNonNull(digest), own);
  }

  private List<@Nullable String> details(
      long ofKey, List<Column> shown, List<@Nullable String> row, List<@Nullable String> hashes) {
    List<@Nullable String> details = new ArrayList<>();
    details.add(Long.toString(ofKey));
    for (int i = 0; i < shown.size(); i++) {
      int place = hashed.indexOf(shown.get(i));
      details.add(place < 0 ? row.get(FIRST_TEXT + hashed.size() + i) : hashes.get(place));
    }
    return details;
  }
}
