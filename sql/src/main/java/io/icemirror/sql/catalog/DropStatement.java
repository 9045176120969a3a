package io.icemirror.sql.catalog;

import io.icemirror.sql.grammar.QualifiedName;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.routing.StatementHandler;

/** {@code DROP kind [IF EXISTS] name}. */
record DropStatement<T>(CatalogEntry<T> entry) implements StatementHandler {
  @Override
  public Syntax syntax() {
    return entry.kind().syntax();
  }

  @Override
  public boolean takes(TokenCursor head) {
    return head.accept("DROP") && head.at(entry.kind().words());
  }

  @Override
  public Action parse(TokenCursor in) {
    in.expect("DROP");
    in.expect(entry.kind().words());
    boolean ifExists = in.accept("IF", "EXISTS");
    QualifiedName name = entry.kind().readName(in);
    in.expectEnd();
    return sink -> {
      ObjectStore<T> store = entry.stores().get();
      entry.withObject(store, name, ifExists, store::drop);
    };
  }
}
