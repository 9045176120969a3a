package io.icemirror.sql.grammar;

import io.icemirror.sql.lex.TokenCursor;

/** The start of {@code ALTER [ICEBERG] TABLE | VIEW [IF EXISTS] name}. */
public record AlteredTable(QualifiedName name, boolean ifExists) {
  /** Consumes this start, and tells whether the statement has it. It never fails. */
  public static boolean skip(TokenCursor head) {
    if (!head.accept("ALTER")) {
      return false;
    }
    head.accept("ICEBERG");
    if (!head.next().isAny("TABLE", "VIEW")) {
      return false;
    }
    head.accept("IF", "EXISTS");
    do {
      if (!head.next().isName()) {
        return false;
      }
    } while (head.accept("."));
    return true;
  }

  /** Reads the start of a statement that {@link #skip} has accepted. */
  public static AlteredTable read(TokenCursor in) {
    in.expect("ALTER");
    in.accept("ICEBERG");
    in.next();
    boolean ifExists = in.accept("IF", "EXISTS");
    return new AlteredTable(QualifiedName.read(in, "a table"), ifExists);
  }
}
