package io.icemirror.files.grammar;

import io.icemirror.core.model.MirrorException;
import io.icemirror.files.grammar.PipeStatement.IfExists;
import io.icemirror.files.grammar.PipeStatement.Kind;
import io.icemirror.files.model.ObjectName;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** Reads one statement that {@link Claims} has claimed. */
public final class StatementParser {
  private final TokenCursor cursor;
  private final Names names;
  private @Nullable Boolean paused;
  private @Nullable String comment;
  private String prefix = "";
  private Instant modifiedAfter = Instant.MIN;
  private boolean retryFailed;

  private StatementParser(SqlText statement, Names names) {
    this.cursor = new TokenCursor(statement, Syntax.SNOWFLAKE);
    this.names = names;
  }

  /**
   * Returns the statement.
   *
   * @throws MirrorException with the line and the column, or the name of what is not supported
   */
  public static PipeStatement parse(SqlText statement, Names names) {
    StatementParser parser = new StatementParser(statement, names);
    PipeStatement parsed = parser.statement();
    parser.cursor.expectEnd();
    return parsed;
  }

  private PipeStatement statement() {
    if (cursor.accept("CREATE")) {
      return create();
    }
    if (cursor.accept("ALTER")) {
      return alter();
    }
    if (cursor.accept("DROP")) {
      Kind kind = kind("");
      boolean ifExists = cursor.accept("IF", "EXISTS");
      return new PipeStatement.Drop(kind, names.read(cursor, "a name"), ifExists);
    }
    if (cursor.accept("SHOW")) {
      return show();
    }
    if (cursor.accept("DESCRIBE") || cursor.accept("DESC")) {
      return new PipeStatement.Describe(kind(""), names.read(cursor, "a name"));
    }
    if (cursor.accept("LIST") || cursor.accept("LS")) {
      Names.Location location = names.location(cursor);
      return new PipeStatement.ListStage(
          location.stage(),
          location.prefix(),
          cursor.accept("PATTERN", "=") ? Options.pattern(cursor) : null);
    }
    throw cursor.expected("CREATE, ALTER, DROP, SHOW, DESCRIBE or LIST");
  }

  private Kind kind(String plural) {
    for (Kind kind : Kind.values()) {
      if (cursor.accept((kind + plural).split(" "))) {
        return kind;
      }
    }
    throw cursor.expected(
        "STAGE%1$s, FILE FORMAT%1$s, PIPE%1$s or ICEBERG TABLE%1$s".formatted(plural));
  }

  private PipeStatement create() {
    boolean replace = cursor.accept("OR", "REPLACE");
    if (cursor.peek().isAny("TEMP", "TEMPORARY")) {
      throw cursor.peek().unsupported("A TEMPORARY stage or file format");
    }
    Kind kind = kind("");
    Token condition = cursor.peek();
    boolean keep = cursor.accept("IF", "NOT", "EXISTS");
    if (keep && replace) {
      throw condition.error("OR REPLACE and IF NOT EXISTS cannot be used together");
    }
    CreateParser rest =
        new CreateParser(
            cursor,
            names,
            names.read(cursor, "a name"),
            replace ? IfExists.REPLACE : keep ? IfExists.KEEP : IfExists.FAIL);
    return switch (kind) {
      case STAGE -> rest.stage();
      case FILE_FORMAT -> rest.fileFormat();
      case PIPE -> rest.pipe();
      case ICEBERG_TABLE -> rest.icebergTable();
    };
  }

  private PipeStatement show() {
    Kind kind = kind("S");
    String like = cursor.accept("LIKE") ? cursor.string("a pattern in quotes") : "%";
    String schema = null;
    if (cursor.accept("IN") && !cursor.accept("ACCOUNT")) {
      if (!cursor.accept("DATABASE")) {
        cursor.accept("SCHEMA");
        schema = names.read(cursor, "a schema").name();
      } else if (cursor.peek().isName()) {
        cursor.next();
      }
    }
    return new PipeStatement.Show(kind, like, schema);
  }

  private PipeStatement alter() {
    if (cursor.accept("TABLE") || cursor.accept("ICEBERG", "TABLE")) {
      ObjectName table = names.read(cursor, "a table");
      if (cursor.accept("UNSET", "ENABLE_SCHEMA_EVOLUTION")) {
        return new PipeStatement.SetEvolution(table, false);
      }
      cursor.expect("SET", "ENABLE_SCHEMA_EVOLUTION", "=");
      return new PipeStatement.SetEvolution(table, cursor.bool());
    }
    Token first = cursor.peek();
    Kind kind = kind("");
    if (kind != Kind.PIPE) {
      throw first.unsupported("ALTER %1$s (use CREATE OR REPLACE %1$s)".formatted(kind));
    }
    boolean ifExists = cursor.accept("IF", "EXISTS");
    ObjectName name = names.read(cursor, "a pipe");
    if (cursor.accept("REFRESH")) {
      Options.each(cursor, this::refreshOption);
      return new PipeStatement.Refresh(name, ifExists, prefix, modifiedAfter, retryFailed);
    }
    if (cursor.accept("UNSET", "PIPE_EXECUTION_PAUSED")) {
      paused = false;
    } else if (cursor.accept("UNSET", "COMMENT")) {
      comment = "";
    } else if (cursor.accept("SET")) {
      Options.each(cursor, this::property);
    }
    if (paused == null && comment == null) {
      throw cursor.expected("REFRESH, or SET or UNSET with PIPE_EXECUTION_PAUSED or COMMENT");
    }
    return new PipeStatement.AlterPipe(name, ifExists, paused, comment);
  }

  private void property(Token option) {
    switch (option.upper()) {
      case "PIPE_EXECUTION_PAUSED" -> paused = cursor.bool();
      case "COMMENT" -> comment = cursor.string("a comment");
      default ->
          throw option.unsupported(
              "Setting " + option.upper() + " of a pipe (use CREATE OR REPLACE PIPE)");
    }
  }

  private void refreshOption(Token option) {
    switch (option.upper()) {
      case "PREFIX" -> prefix = cursor.string("a path in quotes");
      case "MODIFIED_AFTER" -> modifiedAfter = instant();
      case "RETRY_FAILED" -> retryFailed = cursor.bool();
      default -> throw option.unsupported("The REFRESH option " + option.upper());
    }
  }

  private Instant instant() {
    Token token = cursor.expect(Token.Kind.STRING, "a time in quotes");
    String text = token.value().replaceFirst(" ", "T").replace(" ", "");
    try {
      if (!text.contains("T")) {
        return LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
      }
      return text.matches(".*T.*[Z+-].*")
          ? OffsetDateTime.parse(text).toInstant()
          : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
    } catch (DateTimeParseException e) {
      throw token.error("expected a time such as '2025-01-31T08:00:00Z'");
    }
  }
}
