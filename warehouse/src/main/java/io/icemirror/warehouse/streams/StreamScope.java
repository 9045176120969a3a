package io.icemirror.warehouse.streams;

import io.icemirror.duckdb.engine.DuckDbConnection;
import io.icemirror.sql.catalog.SearchPath;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.warehouse.delta.MirrorAccess;

/** What a statement about streams, or about a table's past, needs of its session. */
public interface StreamScope {
  DuckDbConnection db();

  MirrorAccess mirror();

  SearchPath searchPath();

  /** Returns an expression with Snowflake's phrases turned into DuckDB's. */
  String translate(SqlText expression);
}
