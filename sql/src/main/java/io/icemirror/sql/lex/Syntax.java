package io.icemirror.sql.lex;

/** Whose lexical rules hold, where the two targets differ. */
public enum Syntax {
  /** A backslash escapes only in {@code E'...'}; comments nest; dollar quotes may have a tag. */
  DUCKDB,
  /** A backslash escapes in every {@code '...'}; {@code //} starts a comment; stages exist. */
  SNOWFLAKE
}
