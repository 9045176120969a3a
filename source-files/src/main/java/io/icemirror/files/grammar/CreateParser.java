package io.icemirror.files.grammar;

import io.icemirror.files.grammar.PipeStatement.IfExists;
import io.icemirror.files.grammar.PipeStatement.Partition;
import io.icemirror.files.model.Copy;
import io.icemirror.files.model.FormatChoice;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.Refusal;
import io.icemirror.files.model.TableColumn;
import io.icemirror.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what follows the name in one CREATE statement. */
final class CreateParser {
  private final TokenCursor cursor;
  private final Names names;
  private final ObjectName name;
  private final IfExists ifExists;
  private String comment = "";
  private @Nullable String url;
  private @Nullable FormatChoice format;
  private boolean autoIngest;
  private boolean keepHistory;
  private boolean evolves;

  CreateParser(TokenCursor cursor, Names names, ObjectName name, IfExists ifExists) {
    this.cursor = cursor;
    this.names = names;
    this.name = name;
    this.ifExists = ifExists;
  }

  PipeStatement stage() {
    Options.each(
        cursor,
        option -> {
          switch (option.upper()) {
            case "URL" -> url = cursor.string("a URL in quotes");
            case "FILE_FORMAT" -> format = new FormatParser(cursor).choice(names);
            case "COMMENT" -> comment = cursor.string("a comment");
            case "CREDENTIALS", "STORAGE_INTEGRATION", "ENDPOINT", "ENCRYPTION" ->
                throw new Refusal(
                    "%s is not supported: stages are stored in the log, which holds no credentials. Put S3 settings under pipes.s3 in the configuration."
                        .formatted(option.upper()));
            default -> throw option.unsupported("The stage option " + option.upper());
          }
        });
    if (url == null) {
      throw new Refusal(
          "A stage needs URL = 'file:///folder/' or 's3://bucket/prefix/'. Internal stages are not supported.");
    }
    return new PipeStatement.CreateStage(name, ifExists, url, format, comment);
  }

  PipeStatement fileFormat() {
    FormatParser options = new FormatParser(cursor);
    Options.each(
        cursor,
        option -> {
          if (option.is("COMMENT")) {
            comment = cursor.string("a comment");
          } else {
            options.option(option);
          }
        });
    return new PipeStatement.CreateFormat(name, ifExists, options.format().checked(), comment);
  }

  PipeStatement pipe() {
    Options.each(
        cursor,
        option -> {
          switch (option.upper()) {
            case "AUTO_INGEST" -> autoIngest = cursor.bool();
            case "KEEP_HISTORY" -> keepHistory = cursor.bool();
            case "COMMENT" -> comment = cursor.string("a comment");
            case "ERROR_INTEGRATION" ->
                throw option.unsupported(
                    "ERROR_INTEGRATION (set pipes.error-webhook in the configuration)");
            case "INTEGRATION", "AWS_SNS_TOPIC" ->
                throw option.unsupported(
                    option.upper() + " (AUTO_INGEST = TRUE needs nothing more)");
            default -> throw option.unsupported("The pipe option " + option.upper());
          }
        });
    cursor.expect("AS");
    int start = cursor.mark();
    Copy copy = new CopyParser(cursor, names).copy();
    cursor.reset(start);
    String definition = cursor.until("COPY", token -> token.is(";")).text();
    return new PipeStatement.CreatePipe(
        name, ifExists, autoIngest, keepHistory, comment, definition, copy);
  }

  PipeStatement icebergTable() {
    List<TableColumn> columns = new ArrayList<>();
    cursor.expect("(");
    do {
      TableColumn column = Types.read(cursor, cursor.name("a column").value());
      columns.add(column.declaredAs(column.declared(), !cursor.accept("NOT", "NULL"), null));
    } while (cursor.accept(","));
    cursor.expect(")");
    List<Partition> partitions = new ArrayList<>();
    while (!cursor.atEnd() && !cursor.at(";")) {
      if (cursor.accept("PARTITION", "BY", "(")) {
        do {
          partitions.add(partition());
        } while (cursor.accept(","));
        cursor.expect(")");
      } else if (cursor.accept("ENABLE_SCHEMA_EVOLUTION", "=")) {
        evolves = cursor.bool();
      } else if (cursor.accept("CATALOG", "=")) {
        Options.choice(cursor, "ICEMIRROR");
      } else {
        throw cursor.expected("PARTITION BY or ENABLE_SCHEMA_EVOLUTION");
      }
    }
    return new PipeStatement.CreateIcebergTable(name, ifExists, columns, partitions, evolves);
  }

  private Partition partition() {
    if (!cursor.peek(1).is("(")) {
      return new Partition("IDENTITY", cursor.name("a column").value(), 0);
    }
    String transform = Options.choice(cursor, "YEAR", "MONTH", "DAY", "HOUR", "BUCKET", "TRUNCATE");
    cursor.expect("(");
    int width = 0;
    if (transform.equals("BUCKET") || transform.equals("TRUNCATE")) {
      width = Options.count(cursor, "the width", 1, Integer.MAX_VALUE);
      cursor.expect(",");
    }
    Partition partition = new Partition(transform, cursor.name("a column").value(), width);
    cursor.expect(")");
    return partition;
  }
}
