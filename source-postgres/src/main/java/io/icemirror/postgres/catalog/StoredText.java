package io.icemirror.postgres.catalog;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;

/**
 * Reads names as the database stores them, and spells them as the stream does. Were Postgres to
 * convert them, one name that it cannot convert would fail a query about all tables.
 */
public final class StoredText {
  /** By encoding and server version, since making one can take a second. */
  private static final Map<String, TextConverter> CONVERTERS = new ConcurrentHashMap<>();

  private static final Pattern MARKED_BYTE = Pattern.compile(TextConverter.MARK + "([0-9a-f]{2})");

  private StoredText() {}

  /** Returns the SQL that gives an expression's text in the form that {@link #read} takes. */
  public static String of(String expression) {
    return "convert_to((" + expression + ")::text, getdatabaseencoding())";
  }

  /** Reads such a value, which must not be null. */
  public static String read(ResultSet row, int column) throws SQLException {
    byte[] stored = Objects.requireNonNull(row.getBytes(column));
    Connection connection = row.getStatement().getConnection();
    PGConnection server = connection.unwrap(PGConnection.class);
    String encoding = server.getParameterStatus("server_encoding");
    if ("UTF8".equals(encoding) || isAscii(stored)) {
      return new String(stored, StandardCharsets.UTF_8);
    }
    String key = encoding + " " + server.getParameterStatus("server_version");
    TextConverter converter = CONVERTERS.get(key);
    if (converter == null) {
      converter = TextConverter.of(connection).orElseThrow();
      CONVERTERS.put(key, converter);
    }
    return new String(converter.convertWithMarks(stored), StandardCharsets.UTF_8);
  }

  /**
   * Returns whether text that was read from this database stands for bytes without a UTF-8 form.
   */
  public static boolean hasMarks(Connection connection, String text) throws SQLException {
    return MARKED_BYTE.matcher(text).find()
        && !"UTF8"
            .equals(connection.unwrap(PGConnection.class).getParameterStatus("server_encoding"));
  }

  /** Returns such text as the database stores it. Postgres could not convert the marks. */
  public static byte[] restore(Connection connection, String text) throws SQLException {
    return Queries.first(
            connection,
            """
            SELECT string_agg(convert_to(part, getdatabaseencoding()) || decode(coalesce(digits, ''), 'hex'), '' ORDER BY place)
              FROM unnest(?::text[], ?::text[]) WITH ORDINALITY pieces (part, digits, place)
            """,
            row -> row.getBytes(1),
            MARKED_BYTE.split(text, -1),
            MARKED_BYTE.matcher(text).results().map(mark -> mark.group(1)).toArray(String[]::new))
        .orElseThrow();
  }

  private static boolean isAscii(byte[] text) {
    for (byte each : text) {
      if (each < 0) {
        return false;
      }
    }
    return true;
  }
}
