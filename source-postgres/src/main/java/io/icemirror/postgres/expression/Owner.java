package io.icemirror.postgres.expression;

import io.icemirror.postgres.catalog.InstalledNames;

/**
 * Whoever owns a table at the moment when its expression runs.
 *
 * @param searchPath where the application's functions are likely to find those that they call
 */
record Owner(long relation, String searchPath) implements Rights {
  /** Keeps the event triggers of every mirror from describing what will be rolled back. */
  static final String QUIETLY =
      "SET LOCAL icemirror.busy = on; SET LOCAL check_function_bodies = off;";

  @Override
  public String define(String function, String result, String query) {
    String signature = function + "(text[])";
    return block(
        create(signature, result, "sql", query) + handOver("FUNCTION pg_temp." + signature));
  }

  /** Returns the statement that makes a temporary function with the connected role's rights. */
  String create(String signature, String result, String language, String body) {
    return "CREATE FUNCTION pg_temp.%s RETURNS %s LANGUAGE %s SECURITY DEFINER SET search_path = %s AS %s;"
        .formatted(signature, result, language, searchPath, InstalledNames.literal(body));
  }

  /**
   * Returns the PL/pgSQL that gives an object to the owner. It fails if the table is gone. A lesser
   * role keeps the object if the owner is a superuser, since it has fewer rights already.
   */
  String handOver(String object) {
    return """
        IF pg_catalog.current_setting('is_superuser') = 'on' OR NOT EXISTS (
            SELECT FROM pg_catalog.pg_class c JOIN pg_catalog.pg_roles r ON r.oid = relowner WHERE c.oid = '%2$s' AND rolsuper) THEN
          EXECUTE %1$s || (SELECT relowner::regrole::text FROM pg_catalog.pg_class WHERE oid = '%2$s');
        END IF;
        """
        .formatted(InstalledNames.literal("ALTER " + object + " OWNER TO "), relation);
  }

  /** Statements inside a block do not fill the server's log under {@code log_statement = ddl}. */
  static String block(String statements) {
    return "DO " + InstalledNames.literal("BEGIN " + statements + " END") + ";";
  }
}
