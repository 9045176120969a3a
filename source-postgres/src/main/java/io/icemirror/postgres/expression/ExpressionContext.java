package io.icemirror.postgres.expression;

import io.icemirror.core.storage.Json;
import io.icemirror.postgres.catalog.Queries;
import io.icemirror.postgres.catalog.StoredText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog says now about the table and the columns that an expression is to read.
 *
 * @param types in SQL, with their collations. A domain is replaced by its base type, since a stored
 *     value need not meet a constraint that came later
 * @param nearPath the schemas of the table and its types, {@code public} and the owner's own
 * @param writerPath see {@link WriterSettings#searchPath}
 * @param writerSettings see {@link WriterSettings#adoption}
 * @param lendable whether the connected role can have a function run with no more rights than the
 *     table's owner
 * @param grant the statement that would let it
 */
record ExpressionContext(
    long relation,
    List<String> types,
    String nearPath,
    @Nullable String writerPath,
    @Nullable String writerSettings,
    boolean lendable,
    String grant) {
  private static final String READ =
      """
      WITH RECURSIVE typed (place, number, type) AS (
        SELECT place, number, type::oid FROM unnest(?::int[], ?::int8[]) WITH ORDINALITY given (number, type, place)
        UNION ALL SELECT place, number, typbasetype FROM typed JOIN pg_type t ON t.oid = type WHERE typtype = 'd'),
      based AS (SELECT * FROM typed JOIN pg_type t ON t.oid = type WHERE typtype <> 'd')
      SELECT %s FROM pg_class c, jsonb_build_object(
        'relation', c.oid::int8,
        'types', ARRAY(
          SELECT format_type(type, -1) || coalesce((
            SELECT ' COLLATE ' || attcollation::regcollation FROM pg_attribute
             WHERE attrelid = c.oid AND attnum = number AND attcollation <> 0 AND typcollation <> 0), '')
            FROM based ORDER BY place),
        'near_path', concat_ws(', ', relnamespace::regnamespace, 'public', to_regnamespace(relowner::regrole::text),
            (SELECT string_agg(DISTINCT typnamespace::regnamespace::text, ', ') FROM based)),
          'writer_path', %s, 'writer_settings', %s,
          'lendable', current_setting('is_superuser') = 'on' OR pg_has_role(relowner, 'USAGE')
          AND pg_has_role(relowner, CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END)
          AND has_database_privilege(relowner, current_database(), 'TEMP')
          OR has_database_privilege(current_database(), 'TEMP') AND (SELECT rolsuper FROM pg_roles WHERE oid = relowner),
        'grant', CASE WHEN (SELECT rolsuper FROM pg_roles WHERE oid = relowner)
          THEN format('GRANT TEMP ON DATABASE %%I TO %%I', current_database(), current_user)
          WHEN pg_has_role(relowner, 'USAGE') AND NOT has_database_privilege(relowner, current_database(), 'TEMP')
          THEN format('GRANT TEMP ON DATABASE %%I TO %%s', current_database(), relowner::regrole)
          ELSE format('GRANT %%s TO %%I', relowner::regrole, current_user) END) found
       WHERE c.oid = ?::oid
      """
          .formatted(
              StoredText.of("found"),
              WriterSettings.searchPath("c.relowner"),
              WriterSettings.adoption("c.relowner"));

  // Only a superuser can make a function in C or a base type. Reading a domain, or anything that
  // may contain one, runs the domain's constraints.
  private static final String RUNS_CODE =
      """
      WITH RECURSIVE used (type) AS (
        SELECT unnest(?::text[])::regtype::oid
        UNION SELECT m[1]::oid FROM regexp_matches(?, ':(?:consttype|resulttype|row_typeid|array_typeid) (\\d+)', 'g') m
        UNION SELECT typelem FROM used JOIN pg_type t ON t.oid = type)
      SELECT EXISTS (SELECT FROM used JOIN pg_type t ON t.oid = type WHERE type >= 16384 AND typtype NOT IN ('b', 'e'))
          OR EXISTS (SELECT FROM regexp_matches(?, ':(?:op)?funcid (\\d+)', 'g') m JOIN pg_proc p ON p.oid = m[1]::oid
                       JOIN pg_language l ON l.oid = prolang WHERE p.oid >= 16384 AND lanname NOT IN ('c', 'internal'))
      """;

  /**
   * Returns the context; empty if the table or one of the types is gone.
   *
   * @param numbers of the columns in that table
   */
  static Optional<ExpressionContext> read(
      Connection connection, long relation, int[] numbers, long[] types) throws SQLException {
    return Queries.first(
            connection,
            READ,
            row -> Json.read(StoredText.read(row, 1), ExpressionContext.class),
            numbers,
            types,
            relation)
        .filter(found -> found.types.size() == types.length);
  }

  /** Returns the owner for reading a filter, in which a name means first what is near its table. */
  Owner ownerForParsing() {
    return owner(nearPath, writerPath);
  }

  private Owner owner(@Nullable String... paths) {
    return new Owner(
        relation,
        Stream.of(paths)
            .filter(Objects::nonNull)
            .collect(Collectors.joining(", ", "pg_catalog, ", ", pg_temp")));
  }

  /** Returns whose rights an expression must run with; null if it can run nobody's code. */
  @Nullable Owner rightsFor(String printed) {
    boolean builtIn =
        !ExpressionText.hasQualifiedName(printed)
            && types.stream().noneMatch(ExpressionText::hasQualifiedName);
    return builtIn || !lendable ? null : owner(writerPath, nearPath);
  }

  /** Returns whether a parsed expression runs code, and the connected role cannot restrain that. */
  boolean isUnsafe(Connection connection, String tree) throws SQLException {
    String[] plainTypes =
        types.stream().map(type -> type.replaceFirst(" COLLATE .*", "")).toArray(String[]::new);
    return !lendable && Queries.holds(connection, RUNS_CODE, plainTypes, tree, tree);
  }

  /**
   * Words the refusal of such an expression.
   *
   * @param otherwise a second remedy
   */
  UnusableExpressionException unsafe(String subject, String otherwise) {
    return new UnusableExpressionException(
        "%s uses a function or a type that may run only with the rights of the table's owner. Run %s; or %s."
            .formatted(subject, grant, otherwise));
  }
}
