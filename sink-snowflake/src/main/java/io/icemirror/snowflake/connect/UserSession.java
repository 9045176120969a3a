package io.icemirror.snowflake.connect;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.icemirror.core.model.MirrorException;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.session.RowSink;
import io.icemirror.sql.session.SqlSession;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes a user's statements to Snowflake as they are. */
public final class UserSession implements SqlSession {
  private static final Logger LOG = LoggerFactory.getLogger(UserSession.class);
  private static final Set<String> NESTED = Set.of("VARIANT", "ARRAY", "OBJECT", "MAP");

  /** Snowflake's own formats would cut times to the second or the millisecond. */
  private static final Map<String, String> FORMATS =
      Map.of(
          "DATE_OUTPUT_FORMAT", "YYYY-MM-DD",
          "TIME_OUTPUT_FORMAT", "HH24:MI:SS.FF",
          "TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF",
          "TIMESTAMP_LTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FFTZH:TZM",
          "TIMESTAMP_TZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FFTZH:TZM");

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  /** A JSON string, or the word by which Snowflake prints an array's SQL null. */
  private static final Pattern UNDEFINED = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|undefined");

  private final Connection connection;

  public UserSession(SnowflakeConnector connector) {
    this.connection = connector.open("sql", FORMATS);
  }

  @Override
  public void execute(SqlText sql, RowSink sink) {
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql.text())) {
        read(statement.getResultSet(), sink);
      }
    } catch (SQLException e) {
      throw new MirrorException(SnowflakeConnector.kindOf(e), SnowflakeConnector.words(e), e);
    }
  }

  @Override
  public boolean inTransaction() {
    try (Statement statement = connection.createStatement();
        ResultSet found = statement.executeQuery("SELECT CURRENT_TRANSACTION()")) {
      return found.next() && found.getString(1) != null;
    } catch (SQLException e) {
      throw new MirrorException(SnowflakeConnector.kindOf(e), SnowflakeConnector.words(e), e);
    }
  }

  @Override
  public boolean blocksOthers() {
    return false;
  }

  private static void read(ResultSet rows, RowSink sink) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    List<RowSink.Field> fields = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      fields.add(new RowSink.Field(columns.getColumnLabel(i), columns.getColumnTypeName(i)));
    }
    sink.begin(fields);
    while (rows.next()) {
      List<@Nullable Object> values = new ArrayList<>();
      for (int i = 1; i <= fields.size(); i++) {
        values.add(value(rows, i, columns.getColumnType(i), fields.get(i - 1).type()));
      }
      sink.row(values);
    }
    sink.end();
  }

  private static @Nullable Object value(ResultSet rows, int column, int jdbcType, String typeName)
      throws SQLException {
    String text = rows.getString(column);
    if (text == null) {
      return null;
    }
    if (NESTED.contains(typeName)) {
      return nested(text);
    }
    return switch (jdbcType) {
      case Types.BOOLEAN -> rows.getBoolean(column);
      case Types.BIGINT, Types.DECIMAL -> new BigDecimal(text);
      case Types.DOUBLE -> rows.getDouble(column);
      default -> text;
    };
  }

  private static @Nullable Object nested(String text) {
    String json =
        UNDEFINED.matcher(text).replaceAll(found -> found.group().startsWith("\"") ? "$0" : "null");
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      return read(parser);
    } catch (IOException e) {
      // A VARIANT that holds XML prints as XML.
      return text;
    }
  }

  /** Keeps every digit of a number, and the sign of a zero, which a decimal would lose. */
  private static @Nullable Object read(JsonParser parser) throws IOException {
    if (parser.isExpectedStartArrayToken()) {
      List<@Nullable Object> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(read(parser));
      }
      return items;
    }
    if (parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT
        && (parser.isNaN() || parser.getText().matches("-[0.]+([eE].*)?"))) {
      return parser.getDoubleValue();
    }
    return JSON.readValue(parser, Object.class);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.debug("Could not log out; Snowflake ends an idle session by itself", e);
    }
  }
}
