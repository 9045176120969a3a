package io.icemirror.files.admin;

import io.icemirror.files.grammar.CopyParser;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.model.StagedFile;
import io.icemirror.files.stage.FileSelection;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.result.Listing;
import io.icemirror.sql.routing.StatementHandler;
import java.time.Instant;

/** <code>LIST &#64;stage[/prefix] [PATTERN = '...']</code>. */
record ListStatement(PipeSession pipes) implements StatementHandler {
  @Override
  public Syntax syntax() {
    return Syntax.SNOWFLAKE;
  }

  @Override
  public boolean takes(TokenCursor head) {
    return head.peek().isAny("LIST", "LS");
  }

  @Override
  public Action parse(TokenCursor in) {
    in.next();
    Names.Location location = pipes.writtenNames().location(in);
    String pattern = in.accept("PATTERN", "=") ? CopyParser.pattern(in) : null;
    in.expectEnd();
    return sink -> {
      String url = pipes.definitions().read().requireStage(location.stage()).url();
      FileSelection selection = new FileSelection(location.prefix(), pattern);
      Listing listing = new Listing("name, size BIGINT, last_modified");
      for (StagedFile file : pipes.files(url, location.prefix())) {
        if (selection.matches(file.path())) {
          listing.add(url + file.path(), file.size(), Instant.ofEpochMilli(file.modified()));
        }
      }
      listing.writeTo(sink);
    };
  }
}
