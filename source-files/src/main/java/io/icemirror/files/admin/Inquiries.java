package io.icemirror.files.admin;

import static io.icemirror.files.admin.Listing.row;

import com.google.re2j.Pattern;
import io.icemirror.core.storage.Json;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.grammar.PipeStatement;
import io.icemirror.files.grammar.PipeStatement.Kind;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.FileFormat;
import io.icemirror.files.model.FormatOption;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.table.IcebergTables;
import io.icemirror.sql.session.RowSink;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** SHOW and DESCRIBE. */
final class Inquiries {
  private static final String PIPE_COLUMNS =
      "created_on name database_name schema_name definition auto_ingest paused pattern comment";

  private final String mirror;
  private final Definitions definitions;
  private final IcebergTables iceberg;
  private final Names names;
  private final RowSink sink;

  Inquiries(
      String mirror, Definitions definitions, IcebergTables iceberg, Names names, RowSink sink) {
    this.mirror = mirror;
    this.definitions = definitions;
    this.iceberg = iceberg;
    this.names = names;
    this.sink = sink;
  }

  void show(PipeStatement.Show show) {
    Pattern like =
        Pattern.compile("(?is)" + Pattern.quote(show.like()).replace("%", ".*").replace("_", "."));
    Predicate<ObjectName> wanted =
        name ->
            like.matches(name.name())
                && (show.schema() == null || name.schema().equals(show.schema()));
    if (show.kind() == Kind.PIPE) {
      Listing.write(
          sink,
          PIPE_COLUMNS,
          definitions.pipes().stream().filter(pipe -> wanted.test(pipe.name())).map(this::pipe));
    } else if (show.kind() == Kind.STAGE) {
      Listing.write(
          sink,
          "created_on name database_name schema_name url type comment",
          definitions.stages().stream()
              .filter(stage -> wanted.test(stage.name()))
              .map(
                  stage ->
                      row(
                          Listing.time(stage.created()),
                          stage.name().name(),
                          mirror,
                          stage.name().schema(),
                          stage.url(),
                          "EXTERNAL",
                          stage.comment())));
    } else if (show.kind() == Kind.FILE_FORMAT) {
      Listing.write(
          sink,
          "created_on name database_name schema_name type format_options comment",
          definitions.formats().stream()
              .filter(format -> wanted.test(format.name()))
              .map(
                  format ->
                      row(
                          Listing.time(format.created()),
                          format.name().name(),
                          mirror,
                          format.name().schema(),
                          format.format().type().name(),
                          Json.write(options(format.format())),
                          format.comment())));
    } else {
      Listing.write(
          sink,
          "name database_name schema_name rows# metadata_location",
          iceberg.list().stream()
              .filter(wanted)
              .flatMap(name -> iceberg.load(name).map(table -> table(name, table)).stream()));
    }
  }

  void describe(Kind kind, ObjectName name) {
    if (kind == Kind.PIPE) {
      Listing.write(sink, PIPE_COLUMNS, Stream.of(pipe(definitions.requirePipe(name))));
    } else if (kind == Kind.ICEBERG_TABLE) {
      Listing.write(
          sink,
          "name type null?",
          IcebergTables.columns(iceberg.require(name)).stream()
              .map(column -> row(column.name(), column.declared(), column.nullable() ? "Y" : "N")));
    } else {
      Map<String, String> properties = new LinkedHashMap<>();
      if (kind == Kind.STAGE) {
        properties.put("URL", definitions.requireStage(name).url());
      }
      properties.putAll(
          options(
              kind == Kind.STAGE
                  ? definitions.resolve(definitions.requireStage(name).format())
                  : definitions.requireFormat(name).format()));
      Listing.write(
          sink,
          "property property_value",
          properties.entrySet().stream()
              .map(property -> row(property.getKey(), property.getValue())));
    }
  }

  private List<@Nullable Object> pipe(Pipe pipe) {
    return row(
        Listing.time(pipe.created()),
        pipe.name().name(),
        mirror,
        pipe.name().schema(),
        pipe.definition(),
        pipe.autoIngest(),
        pipe.paused(),
        ResolvedPipe.copyOf(pipe, names).pattern(),
        pipe.comment());
  }

  private List<@Nullable Object> table(ObjectName name, Table table) {
    long rows =
        table.currentSnapshot() == null
            ? 0
            : Long.parseLong(table.currentSnapshot().summary().getOrDefault("total-records", "0"));
    return row(name.name(), mirror, name.schema(), rows, IcebergTables.metadataLocation(table));
  }

  private static Map<String, String> options(FileFormat format) {
    Map<String, String> options = new LinkedHashMap<>(Map.of("TYPE", format.type().name()));
    format
        .options()
        .forEach(
            (option, values) ->
                options.put(
                    option.name(),
                    option.value() == FormatOption.Value.LIST
                        ? Json.write(values)
                        : values.get(0)));
    return options;
  }
}
