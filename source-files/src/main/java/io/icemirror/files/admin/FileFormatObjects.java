package io.icemirror.files.admin;

import io.icemirror.core.model.TableName;
import io.icemirror.core.storage.Json;
import io.icemirror.files.grammar.FormatParser;
import io.icemirror.files.model.FileFormat;
import io.icemirror.files.model.FormatOption;
import io.icemirror.files.model.NamedFormat;
import io.icemirror.files.model.ObjectName;
import io.icemirror.sql.catalog.Creation;
import io.icemirror.sql.catalog.ObjectStore;
import io.icemirror.sql.catalog.UserObjectKind;
import io.icemirror.sql.grammar.Options;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.result.Listing;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Named file formats as a kind of object in the catalog. */
record FileFormatObjects(PipeSession pipes) implements ObjectStore<NamedFormat> {
  static final UserObjectKind<NamedFormat> KIND =
      new UserObjectKind<>("FILE FORMAT", Syntax.SNOWFLAKE);
  static final String PROPERTY_COLUMNS = "property, property_value";

  /** Returns a format's options as DESCRIBE shows them, with the type first. */
  static Map<String, String> properties(FileFormat format) {
    Map<String, String> properties = new LinkedHashMap<>(Map.of("TYPE", format.type().name()));
    format
        .options()
        .forEach(
            (option, values) ->
                properties.put(
                    option.name(),
                    option.value() == FormatOption.Value.LIST
                        ? Json.write(values)
                        : values.get(0)));
    return properties;
  }

  @Override
  public List<NamedFormat> all() {
    return pipes.definitions().read().formats();
  }

  @Override
  public TableName nameOf(NamedFormat format) {
    return format.name().asTable();
  }

  @Override
  public Consumer<Optional<NamedFormat>> parseCreate(Creation creation, TokenCursor in) {
    FormatParser options = new FormatParser(in);
    StringBuilder comment = new StringBuilder();
    Options.each(
        in,
        option -> {
          if (option.is("COMMENT")) {
            comment.append(in.string("a comment"));
          } else {
            options.option(option);
          }
        });
    FileFormat checked = options.format().checked();
    ObjectName name = ObjectName.of(creation.name());
    return replaced -> {
      NamedFormat format = new NamedFormat(name, checked, comment.toString(), pipes.now());
      pipes
          .definitions()
          .update(
              all ->
                  creation.proceeds(all.format(name).isPresent())
                      ? all.withFormat(name, format)
                      : all);
    };
  }

  @Override
  public void drop(NamedFormat format) {
    pipes.definitions().update(all -> all.withFormat(format.name(), null));
  }

  @Override
  public Listing show(List<NamedFormat> formats) {
    Listing listing =
        new Listing("created_on, name, database_name, schema_name, type, format_options, comment");
    for (NamedFormat format : formats) {
      listing.add(
          Instant.ofEpochMilli(format.created()),
          format.name().name(),
          pipes.mirror(),
          format.name().schema(),
          format.format().type().name(),
          Json.write(properties(format.format())),
          format.comment());
    }
    return listing;
  }

  @Override
  public Listing describe(NamedFormat format) {
    Listing listing = new Listing(PROPERTY_COLUMNS);
    properties(format.format()).forEach(listing::add);
    return listing;
  }
}
