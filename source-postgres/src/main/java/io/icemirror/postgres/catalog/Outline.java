package io.icemirror.postgres.catalog;

import io.icemirror.core.storage.Json;
import io.icemirror.postgres.config.SourceConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What can be said of a table while nothing of ours is installed: enough to choose its names, types
 * and key, but not to follow it.
 *
 * @param table without leaves, forms or irregular members
 * @param typeNames by column number, as the table declares them
 * @param generated the numbers of the columns that the table or one of its partitions generates
 */
public record Outline(SourceTable table, Map<Integer, String> typeNames, Set<Integer> generated) {
  /** It answers as the installed functions describe, resolve and key_of do. */
  private static final String QUERY =
      """
      WITH RECURSIVE chosen AS (SELECT * FROM pg_class WHERE oid = ANY (?::int8[]::oid[])),
      live AS (SELECT attrelid, attnum, attname, atttypid, atttypmod, xmin FROM pg_attribute
                WHERE attrelid IN (SELECT oid FROM chosen) AND attnum > 0 AND NOT attisdropped),
      steps (atttypid, atttypmod, type, typmod, array_type, delimiter, depth) AS (
        SELECT DISTINCT atttypid, atttypmod, atttypid, atttypmod, NULL::oid, ','::"char", 0 FROM live
        UNION ALL
        SELECT atttypid, atttypmod, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
               CASE WHEN typtype = 'd' AND typmod = -1 THEN typtypmod ELSE typmod END,
               CASE typtype WHEN 'd' THEN array_type ELSE type END,
               CASE typtype WHEN 'd' THEN delimiter ELSE typdelim END, depth + 1
          FROM steps JOIN pg_type t ON t.oid = type
         WHERE typtype = 'd' OR typinput = 'array_in'::regproc AND array_type IS NULL),
      resolved AS (SELECT DISTINCT ON (atttypid, atttypmod) * FROM steps ORDER BY atttypid, atttypmod, depth DESC),
      ancestors (heir, ancestor) AS (
        SELECT oid, oid FROM chosen
        UNION SELECT heir, inhparent FROM ancestors JOIN pg_inherits ON inhrelid = ancestor),
      described AS (
        SELECT attrelid, jsonb_object_agg(attnum, format_type(atttypid, atttypmod)) AS type_names,
               jsonb_agg(jsonb_build_object(
                 'number', attnum, 'name', attname, 'dropped', false, 'streamed', true, 'stamp', xmin::text::int8,
                 'fresh', false, 'declared_type', atttypid::int8, 'declared_typmod', atttypmod,
                 'type', jsonb_build_object(
                   'oid', coalesce(array_type, type)::int8, 'typmod', typmod, 'delimiter', delimiter,
                   'element_oid', CASE WHEN array_type IS NULL THEN 0 ELSE type::int8 END),
                 'has_missing', false, 'missing', '[]'::jsonb) ORDER BY attnum) AS columns
          FROM live JOIN resolved USING (atttypid, atttypmod) GROUP BY attrelid),
      generators AS MATERIALIZED (
        SELECT coalesce(pg_partition_root(attrelid), attrelid) AS root, attname FROM pg_attribute WHERE attgenerated <> '')
      SELECT %s FROM chosen c JOIN pg_namespace n ON n.oid = relnamespace LEFT JOIN described ON attrelid = c.oid
       ORDER BY c.oid
      """
          .formatted(
              StoredText.of(
                  """
                  jsonb_build_object(
                    'type_names', coalesce(type_names, '{}'),
                    'generated', ARRAY(SELECT a.attnum FROM generators JOIN pg_attribute a USING (attname)
                                        WHERE root = c.oid AND a.attrelid = c.oid),
                    'table', jsonb_build_object(
                      'oid', c.oid::int8, 'schema_oid', n.oid::int8, 'schema', nspname, 'name', relname,
                      'partitioned', relkind = 'p', 'columns', coalesce(columns, '[]'),
                      'forms', '{}'::jsonb, 'leaves', '[]'::jsonb,
                      'key', coalesce((
                        SELECT (indkey::int2[])[0:indnkeyatts - 1] FROM pg_index
                         WHERE indrelid = c.oid AND indimmediate AND indisvalid
                           AND CASE WHEN relreplident = 'i' AND relkind = 'r' THEN indisreplident ELSE indisprimary END), '{}'),
                      'ancestors', ARRAY(
                        SELECT jsonb_build_object('schema', names[1], 'table', names[2])
                          FROM ancestors, pg_identify_object_as_address('pg_class'::regclass, ancestor, 0) a (kind, names, arguments)
                         WHERE heir = c.oid AND ancestor <> heir)))"""));

  /** Returns the tables that a configuration selects, oldest first. */
  public static List<Outline> ofSelected(
      Connection connection, InstalledNames names, SourceConfig config) throws SQLException {
    Set<Long> selected = new SourceCatalog(connection, names).selected(config).keySet();
    return Queries.list(
        connection,
        QUERY,
        row -> Json.read(StoredText.read(row, 1), Outline.class),
        (Object) selected.stream().mapToLong(Long::longValue).toArray());
  }
}
