package io.icemirror.postgres.verify;

import io.icemirror.postgres.catalog.Sessions;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Reads a query's rows by COPY. Memory then holds one row at a time and, unlike with a cursor, the
 * statement can be cancelled at any moment.
 */
final class CopiedRows {
  private static final String ESCAPED = "bfnrtv";
  private static final String CONTROLS = "\b\f\n\r\t\013";

  private CopiedRows() {}

  static void read(Connection connection, String query, Consumer<List<@Nullable String>> rows)
      throws SQLException {
    CopyOut copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY (" + query + ") TO STDOUT");
    try {
      for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
        List<@Nullable String> row = new ArrayList<>();
        for (String field :
            new String(line, 0, line.length - 1, StandardCharsets.UTF_8).split("\t", -1)) {
          row.add(field.equals("\\N") ? null : unescaped(field));
        }
        rows.accept(row);
      }
    } finally {
      // The driver would wait for the end of a broken copy before it ran another statement.
      if (copy.isActive()) {
        Sessions.abort(connection);
      }
    }
  }

  private static String unescaped(String field) {
    if (field.indexOf('\\') < 0) {
      return field;
    }
    StringBuilder text = new StringBuilder(field.length());
    boolean escaped = false;
    for (int i = 0; i < field.length(); i++) {
      char next = field.charAt(i);
      if (escaped) {
        int control = ESCAPED.indexOf(next);
        text.append(control < 0 ? next : CONTROLS.charAt(control));
      } else if (next != '\\') {
        text.append(next);
      }
      escaped = !escaped && next == '\\';
    }
    return text.toString();
  }
}
