package io.icemirror.warehouse.catalog;

import io.icemirror.sql.lex.TokenCursor;
import java.util.List;
import java.util.Locale;

/** What {@code CREATE [OR REPLACE] kind [IF NOT EXISTS] name} says. */
public record Creation(List<String> name, boolean replace, boolean ifNotExists) {
  /** Tells whether the statement is a CREATE of this kind of object, and consumes nothing. */
  public static boolean comes(TokenCursor in, String kind) {
    return in.at("CREATE") && in.peek(in.peek(1).is("OR") ? 3 : 1).is(kind);
  }

  public static Creation parse(TokenCursor in, String kind) {
    in.expect("CREATE");
    if (in.at("OR", "ALTER")) {
      throw in.peek().unsupported("CREATE OR ALTER");
    }
    boolean replace = in.accept("OR");
    if (replace) {
      in.expect("REPLACE");
    }
    in.expect(kind);
    if (replace && in.at("IF", "NOT")) {
      throw in.peek().error("OR REPLACE and IF NOT EXISTS exclude each other");
    }
    boolean ifNotExists = in.accept("IF", "NOT");
    if (ifNotExists) {
      in.expect("EXISTS");
    }
    List<String> name =
        NameResolver.of(in.qualifiedName("the name of the " + kind.toLowerCase(Locale.ROOT)));
    if (in.at("CLONE")) {
      throw in.peek().unsupported("CLONE");
    }
    return new Creation(name, replace, ifNotExists);
  }
}
