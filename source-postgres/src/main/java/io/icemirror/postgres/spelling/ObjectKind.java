package io.icemirror.postgres.spelling;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/**
 * The kinds of object that a value can name. Each one's query selects the OID, the name as values
 * print it, the schema, a version that any rename changes, the other attributes whose change would
 * explain a new version, and whether the object has provably had no other name.
 */
enum ObjectKind {
  /**
   * A table's row type is written at a rename or a move, and by little else. If one command wrote
   * it and a column's row, that was the command that made the table.
   */
  RELATION(
      "pg_class",
      Set.of("regclass"),
      """
      SELECT c.oid, c.oid::regclass::text, relnamespace, coalesce(t.xmin, c.xmin)::text,
             concat_ws(' ', relowner, CASE WHEN t.oid IS NULL THEN concat(relfilenode, relacl, reloptions) END),
             EXISTS (SELECT FROM pg_attribute a WHERE attrelid = c.oid AND attnum = CASE WHEN relkind IN ('i', 'I', 'v') THEN 1 ELSE -1 END
                        AND a.xmin = coalesce(t.xmin, c.xmin) AND a.cmin = coalesce(t.cmin, c.cmin))
        FROM pg_class c LEFT JOIN pg_type t ON t.oid = reltype WHERE c.oid >= 16384 AND relkind <> 't'\
      """),
  TYPE("pg_type", Set.of("regtype"), "regtype", "typ", "typacl, typdefault, typnotnull"),
  FUNCTION(
      "pg_proc", Set.of("regproc", "regprocedure"), "regprocedure", "pro", "proacl, md5(prosrc)"),
  OPERATOR("pg_operator", Set.of("regoper", "regoperator"), "regoperator", "opr", "oprcom"),
  SEARCH_CONFIGURATION("pg_ts_config", Set.of("regconfig"), "regconfig", "cfg", "cfgparser"),
  DICTIONARY("pg_ts_dict", Set.of("regdictionary"), "regdictionary", "dict", "dictinitoption"),
  COLLATION("pg_collation", Set.of("regcollation"), "regcollation", "coll", "collversion"),
  SCHEMA(
      "pg_namespace",
      Set.of("regnamespace"),
      "SELECT oid, oid::regnamespace::text, oid, xmin::text, concat(nspowner, nspacl), false FROM pg_namespace"),
  /** Only a superuser may see the versions of roles. */
  ROLE(
      "pg_authid",
      Set.of("regrole", "aclitem"),
      "SELECT oid, oid::regrole::text, 0::oid, @role_version@, '', false FROM @roles@");

  private final String catalog;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Set<String> types;

  private final String query;

  ObjectKind(String catalog, Set<String> types, String query) {
    this.catalog = catalog;
    this.types = types;
    this.query = query;
  }

  ObjectKind(String catalog, Set<String> types, String printer, String prefix, String others) {
    this(
        catalog,
        types,
        "SELECT oid, oid::%s::text, %2$snamespace, xmin::text, concat(%2$sowner, %3$s), false FROM %4$s WHERE oid >= 16384"
            .formatted(printer, prefix, others, catalog));
  }

  /** Returns what a built-in type names, if anything. */
  static Optional<ObjectKind> namedBy(String type) {
    return Arrays.stream(values()).filter(kind -> kind.types.contains(type)).findFirst();
  }

  String query(boolean seesRoleVersions) {
    return query
        .replace("@role_version@", seesRoleVersions ? "xmin::text" : "''")
        .replace("@roles@", seesRoleVersions ? catalog : "pg_roles");
  }

  /** Returns an expression that changes whenever the query's result could, and is cheaper. */
  String fingerprint(boolean seesRoleVersions) {
    String rows =
        this == ROLE
            ? "(" + query(seesRoleVersions) + ") roles (oid, name, schema, version)"
            : catalog + (this == SCHEMA ? "" : " WHERE oid >= 16384");
    return "(SELECT count(*) || ' ' || sum(hashtext(concat(oid, ' ', %s))) FROM %s)"
        .formatted(this == ROLE ? "name, version" : "xmin", rows);
  }

  /** Returns the statistics' count of drops, the only trace of an object that came and went. */
  String drops() {
    return "pg_stat_get_tuples_deleted('%s'::regclass)".formatted(catalog);
  }
}
