package io.icemirror.sql.catalog;

import io.icemirror.sql.grammar.QualifiedName;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.result.RowSink;
import io.icemirror.sql.routing.StatementHandler;
import java.util.function.BiConsumer;

/** {@code ALTER kind [IF EXISTS] name ...}. */
record AlterStatement<T>(CatalogEntry<T> entry) implements StatementHandler {
  @Override
  public Syntax syntax() {
    return entry.kind().syntax();
  }

  @Override
  public boolean takes(TokenCursor head) {
    return head.accept("ALTER") && head.at(entry.kind().words());
  }

  @Override
  public Action parse(TokenCursor in) {
    Token verb = in.next();
    in.expect(entry.kind().words());
    boolean ifExists = in.accept("IF", "EXISTS");
    QualifiedName name = entry.kind().readName(in);
    ObjectStore<T> store = entry.stores().get();
    BiConsumer<T, RowSink> alter =
        store
            .parseAlter(in)
            .orElseThrow(
                () ->
                    verb.unsupported(
                        "ALTER %1$s (use CREATE OR REPLACE %1$s)"
                            .formatted(entry.kind().keyword())));
    in.expectEnd();
    return sink -> entry.withObject(store, name, ifExists, object -> alter.accept(object, sink));
  }
}
