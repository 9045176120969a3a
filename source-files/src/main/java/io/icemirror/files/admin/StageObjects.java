package io.icemirror.files.admin;

import io.icemirror.core.model.TableName;
import io.icemirror.files.grammar.FormatParser;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.model.FormatChoice;
import io.icemirror.files.model.ObjectName;
import io.icemirror.files.model.Stage;
import io.icemirror.files.stage.Locations;
import io.icemirror.sql.catalog.Creation;
import io.icemirror.sql.catalog.ObjectStore;
import io.icemirror.sql.catalog.UserObjectKind;
import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.grammar.Options;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.result.Listing;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stages as a kind of object in the catalog. */
record StageObjects(PipeSession pipes) implements ObjectStore<Stage> {
  static final UserObjectKind<Stage> KIND = new UserObjectKind<>("STAGE", Syntax.SNOWFLAKE);

  @Override
  public List<Stage> all() {
    return pipes.definitions().read().stages();
  }

  @Override
  public TableName nameOf(Stage stage) {
    return stage.name().asTable();
  }

  @Override
  public Consumer<Optional<Stage>> parseCreate(Creation creation, TokenCursor in) {
    StageOptions options = new StageOptions();
    Options.each(in, option -> options.read(option, in, pipes.writtenNames()));
    String url = options.url;
    if (url == null) {
      throw SqlError.UNSUPPORTED.because(
          "A stage needs URL = 'file:///folder/' or 's3://bucket/prefix/'. Internal stages are not supported.");
    }
    ObjectName name = ObjectName.of(creation.name());
    return replaced -> {
      Stage stage =
          new Stage(name, Locations.normalize(url), options.format, options.comment, pipes.now());
      Locations.requireAllowed(stage.url(), pipes.config().allowedLocations());
      pipes
          .definitions()
          .update(
              all -> {
                all.resolve(stage.format());
                return creation.proceeds(all.stage(name).isPresent())
                    ? all.withStage(name, stage)
                    : all;
              });
    };
  }

  @Override
  public void drop(Stage stage) {
    pipes.definitions().update(all -> all.withStage(stage.name(), null));
  }

  @Override
  public Listing show(List<Stage> stages) {
    Listing listing =
        new Listing("created_on, name, database_name, schema_name, url, type, comment");
    for (Stage stage : stages) {
      listing.add(
          Instant.ofEpochMilli(stage.created()),
          stage.name().name(),
          pipes.mirror(),
          stage.name().schema(),
          stage.url(),
          "EXTERNAL",
          stage.comment());
    }
    return listing;
  }

  @Override
  public Listing describe(Stage stage) {
    Listing listing = new Listing(FileFormatObjects.PROPERTY_COLUMNS).add("URL", stage.url());
    FileFormatObjects.properties(pipes.definitions().read().resolve(stage.format()))
        .forEach(listing::add);
    return listing;
  }

  private static final class StageOptions {
    private @Nullable String url;
    private @Nullable FormatChoice format;
    private String comment = "";

    void read(Token option, TokenCursor in, Names names) {
      switch (option.upper()) {
        case "URL" -> url = in.string("a URL in quotes");
        case "FILE_FORMAT" -> format = new FormatParser(in).choice(names);
        case "COMMENT" -> comment = in.string("a comment");
        case "CREDENTIALS", "STORAGE_INTEGRATION", "ENDPOINT", "ENCRYPTION" ->
            throw SqlError.UNSUPPORTED.because(
                "%s is not supported: stages are stored in the log, which holds no credentials. Put S3 settings under pipes.s3 in the configuration."
                    .formatted(option.upper()));
        default -> throw option.unsupported("The stage option " + option.upper());
      }
    }
  }
}
