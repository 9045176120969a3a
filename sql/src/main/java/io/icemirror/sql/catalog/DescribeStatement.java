package io.icemirror.sql.catalog;

import io.icemirror.sql.grammar.QualifiedName;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.routing.StatementHandler;

/** {@code DESC[RIBE] kind name}. */
record DescribeStatement<T>(CatalogEntry<T> entry) implements StatementHandler {
  @Override
  public Syntax syntax() {
    return entry.kind().syntax();
  }

  /** {@code DESCRIBE task}, with no name after it, is about a table that is called task. */
  @Override
  public boolean takes(TokenCursor head) {
    return head.next().isAny("DESC", "DESCRIBE")
        && head.accept(entry.kind().words())
        && head.peek().isName();
  }

  @Override
  public Action parse(TokenCursor in) {
    in.next();
    in.expect(entry.kind().words());
    QualifiedName name = entry.kind().readName(in);
    in.expectEnd();
    return sink -> {
      ObjectStore<T> store = entry.stores().get();
      entry.withObject(store, name, false, object -> store.describe(object).writeTo(sink));
    };
  }
}
