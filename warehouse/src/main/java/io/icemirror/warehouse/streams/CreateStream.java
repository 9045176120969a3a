package io.icemirror.warehouse.streams;

import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.warehouse.catalog.Creation;
import io.icemirror.warehouse.catalog.NameResolver;
import io.icemirror.warehouse.streams.StoredStream.Mode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A CREATE STREAM statement. */
record CreateStream(
    Creation creation,
    boolean onView,
    List<String> source,
    @Nullable TimeClause at,
    Mode mode,
    boolean initialRows,
    String comment) {

  static CreateStream parse(TokenCursor in) {
    Creation creation = Creation.parse(in, "STREAM");
    refuseUnsupported(in);
    in.expect("ON");
    if (in.peek().isAny("STAGE", "EXTERNAL", "DYNAMIC", "EVENT", "ICEBERG", "MATERIALIZED")) {
      String kind = in.peek().upper() + (in.at("STAGE") ? "" : " " + in.peek(1).upper());
      throw in.peek().unsupported("CREATE STREAM ON " + kind);
    }
    if (!in.peek().isAny("TABLE", "VIEW")) {
      throw in.expected("TABLE or VIEW");
    }
    boolean onView = in.next().is("VIEW");
    List<String> source = NameResolver.of(in.qualifiedName(onView ? "a view" : "a table"));
    TimeClause at = null;
    Mode mode = Mode.DEFAULT;
    boolean initialRows = false;
    String comment = "";
    while (!in.atEnd() && !in.at(";")) {
      refuseUnsupported(in);
      if (at == null && in.peek().isAny("AT", "BEFORE")) {
        at = TimeClause.parse(in);
      } else if (in.peek().isAny("APPEND_ONLY", "INSERT_ONLY")) {
        Mode named = Mode.valueOf(in.next().upper());
        in.expect("=");
        mode = in.bool() ? named : mode;
      } else if (in.accept("SHOW_INITIAL_ROWS")) {
        in.expect("=");
        initialRows = in.bool();
      } else if (in.accept("COMMENT")) {
        in.expect("=");
        comment = in.string("a string");
      } else {
        throw in.expected("AT, APPEND_ONLY, INSERT_ONLY, SHOW_INITIAL_ROWS or COMMENT");
      }
      in.accept(",");
    }
    in.expectEnd();
    return new CreateStream(creation, onView, source, at, mode, initialRows, comment);
  }

  private static void refuseUnsupported(TokenCursor in) {
    if (in.at("COPY", "GRANTS")) {
      throw in.peek().unsupported("COPY GRANTS");
    }
    if (in.at("TAG") || in.at("WITH", "TAG")) {
      throw in.peek().unsupported("TAG");
    }
  }
}
