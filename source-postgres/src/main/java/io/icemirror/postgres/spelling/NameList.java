package io.icemirror.postgres.spelling;

import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.StoredText;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The names that objects of some kinds had at one look at the catalog. Immutable. */
final class NameList {
  /** One object; see {@link ObjectKind}. */
  private record Entry(
      long oid, String name, long schema, String version, String others, boolean neverRenamed) {
    boolean temporary() {
      return name.startsWith("pg_temp_") || name.startsWith("pg_toast_temp_");
    }

    /** Returns whether the object may have had another name since it was the given one. */
    boolean mayDifferFrom(Entry old) {
      return !name.equals(old.name) || (!version.equals(old.version) && others.equals(old.others));
    }
  }

  /**
   * What may have been printed otherwise at some time between two looks.
   *
   * @param words how values print those objects now; see {@link Words}
   * @param lasting whether any of them is not temporary
   */
  record Difference(Set<String> words, boolean lasting) {}

  private static final String SEES_ROLE_VERSIONS =
      "SELECT has_table_privilege('pg_authid', 'SELECT')";

  private final String fingerprint;
  private final Map<ObjectKind, SortedMap<Long, Entry>> entries;
  private final Map<ObjectKind, Long> drops;

  private NameList(
      String fingerprint,
      Map<ObjectKind, SortedMap<Long, Entry>> entries,
      Map<ObjectKind, Long> drops) {
    this.fingerprint = fingerprint;
    this.entries = entries;
    this.drops = drops;
  }

  /** Looks at the catalog, and returns the last list itself if nothing has changed. */
  static NameList read(Connection connection, Set<ObjectKind> asked, @Nullable NameList last)
      throws SQLException {
    Set<ObjectKind> kinds = EnumSet.of(ObjectKind.SCHEMA);
    kinds.addAll(asked);
    boolean versions = Queries.holds(connection, SEES_ROLE_VERSIONS);
    String fingerprint =
        kinds
            + Queries.text(
                    connection,
                    kinds.stream()
                        .map(kind -> kind.fingerprint(versions) + ", " + kind.drops())
                        .collect(Collectors.joining(", ", "SELECT concat_ws(' ', ", ")")))
                .orElseThrow();
    if (last != null && last.fingerprint.equals(fingerprint)) {
      return last;
    }
    Map<ObjectKind, SortedMap<Long, Entry>> entries = new EnumMap<>(ObjectKind.class);
    Map<ObjectKind, Long> drops = new EnumMap<>(ObjectKind.class);
    for (ObjectKind kind : kinds) {
      drops.put(
          kind,
          Queries.first(connection, "SELECT " + kind.drops(), row -> row.getLong(1)).orElseThrow());
      SortedMap<Long, Entry> found = new TreeMap<>();
      Queries.list(
              connection,
              "SELECT oid::int8, %s, schema::int8, version, md5(others), kept FROM (%s) objects (oid, name, schema, version, others, kept)"
                  .formatted(StoredText.of("name"), kind.query(versions)),
              row ->
                  new Entry(
                      row.getLong(1),
                      StoredText.read(row, 2),
                      row.getLong(3),
                      row.getString(4),
                      row.getString(5),
                      row.getBoolean(6)))
          .forEach(entry -> found.put(entry.oid(), entry));
      entries.put(kind, found);
    }
    return new NameList(fingerprint, entries, drops);
  }

  boolean covers(Set<ObjectKind> kinds) {
    return entries.keySet().containsAll(kinds);
  }

  private SortedMap<Long, Entry> of(ObjectKind kind) {
    return entries.getOrDefault(kind, new TreeMap<>());
  }

  /** Returns the highest OID of a lasting object. */
  long newest(Set<ObjectKind> kinds) {
    return kinds.stream()
        .flatMap(kind -> of(kind).values().stream())
        .filter(entry -> !entry.temporary())
        .mapToLong(Entry::oid)
        .max()
        .orElse(0);
  }

  long drops(Set<ObjectKind> kinds) {
    return kinds.stream().mapToLong(kind -> drops.getOrDefault(kind, 0L)).sum();
  }

  /** Returns the list as it was when no OID was higher, provided that its digest is the same. */
  NameList upTo(long newest) {
    Map<ObjectKind, SortedMap<Long, Entry>> older = new EnumMap<>(ObjectKind.class);
    entries.forEach((kind, all) -> older.put(kind, all.headMap(newest + 1)));
    return new NameList("", older, drops);
  }

  /** Returns a number that differs if a lasting object up to an OID was renamed or dropped. */
  long digest(Set<ObjectKind> kinds, long newest) {
    CRC32 high = new CRC32();
    CRC32C low = new CRC32C();
    for (ObjectKind kind : kinds) {
      for (Entry entry : of(kind).headMap(newest + 1).values()) {
        if (!entry.temporary()) {
          Entry schema = of(ObjectKind.SCHEMA).getOrDefault(entry.schema(), entry);
          byte[] text =
              String.join(" ", "" + entry.oid(), entry.name(), entry.version(), schema.version())
                  .getBytes(StandardCharsets.UTF_8);
          high.update(text);
          low.update(text);
        }
      }
    }
    return high.getValue() << Integer.SIZE | low.getValue();
  }

  Difference since(NameList old, Set<ObjectKind> kinds) {
    Set<Long> schemas = new HashSet<>();
    of(ObjectKind.SCHEMA).values().stream()
        .filter(schema -> isDoubtful(schema, old.of(ObjectKind.SCHEMA)))
        .forEach(schema -> schemas.add(schema.oid()));
    Set<String> words = new HashSet<>();
    boolean lasting = false;
    for (ObjectKind kind : kinds) {
      Map<Long, Entry> before = old.of(kind);
      Map<Long, Entry> now = of(kind);
      for (Entry entry : now.values()) {
        if (isDoubtful(entry, before) || schemas.contains(entry.schema())) {
          words.add(Words.first(entry.name()));
          lasting |= !entry.temporary();
        }
      }
      for (Entry entry : before.values()) {
        if (!now.containsKey(entry.oid())) {
          words.add(Long.toString(entry.oid()));
          lasting |= !entry.temporary();
        }
      }
    }
    return new Difference(words, lasting);
  }

  /** A new object may have been named by a row, and renamed, before we first saw it. */
  private static boolean isDoubtful(Entry entry, Map<Long, Entry> before) {
    Entry old = before.get(entry.oid());
    return old == null ? !entry.neverRenamed() : entry.mayDifferFrom(old);
  }
}
