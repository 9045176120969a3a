package io.icemirror.sql.catalog;

import io.icemirror.sql.grammar.Options;
import io.icemirror.sql.grammar.QualifiedName;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.routing.StatementHandler;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * {@code CREATE [OR REPLACE] kind [IF NOT EXISTS] name ...}. The kind's {@link ObjectStore}, such
 * as {@code StreamObjects} or {@code PipeObjects}, reads the rest.
 *
 * @param marked tells, from what follows the kind, whether the statement is not the target's own
 */
record CreateStatement<T>(CatalogEntry<T> entry, Predicate<TokenCursor> marked)
    implements StatementHandler {
  @Override
  public Syntax syntax() {
    return entry.kind().syntax();
  }

  @Override
  public boolean takes(TokenCursor head) {
    if (!head.accept("CREATE")) {
      return false;
    }
    if (head.accept("OR")) {
      head.next();
    }
    if (head.peek().isAny("TEMP", "TEMPORARY")) {
      head.next();
    }
    return head.accept(entry.kind().words()) && marked.test(head);
  }

  @Override
  public Action parse(TokenCursor in) {
    Creation creation = readHead(in);
    ObjectStore<T> store = entry.stores().get();
    Consumer<Optional<T>> create = store.parseCreate(creation, in);
    in.expectEnd();
    return sink ->
        store.atomically(
            () -> {
              Optional<T> existing = store.find(creation.name());
              if (creation.proceeds(existing.isPresent())) {
                create.accept(existing);
              }
            });
  }

  private Creation readHead(TokenCursor in) {
    UserObjectKind<T> kind = entry.kind();
    in.expect("CREATE");
    if (in.at("OR", "ALTER")) {
      throw in.peek().unsupported("CREATE OR ALTER");
    }
    Creation.IfExists ifExists = Creation.IfExists.FAIL;
    if (in.accept("OR")) {
      in.expect("REPLACE");
      ifExists = Creation.IfExists.REPLACE;
    }
    if (in.peek().isAny("TEMP", "TEMPORARY")) {
      throw in.peek().unsupported("CREATE TEMPORARY " + kind.keyword());
    }
    in.expect(kind.words());
    if (in.at("IF", "NOT")) {
      if (ifExists == Creation.IfExists.REPLACE) {
        throw in.peek().error("OR REPLACE and IF NOT EXISTS cannot be used together");
      }
      in.expect("IF", "NOT", "EXISTS");
      ifExists = Creation.IfExists.KEEP;
    }
    QualifiedName name = kind.readName(in);
    Options.refuseClauses(in);
    return new Creation(kind, entry.searchPath().get().qualify(name), ifExists);
  }
}
