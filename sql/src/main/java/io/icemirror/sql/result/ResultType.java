package io.icemirror.sql.result;

/** The type of a result's values, whatever the target calls it. Postgres has a type for each. */
public enum ResultType {
  BOOLEAN,
  SMALLINT,
  INTEGER,
  BIGINT,
  /** An exact number of any size. */
  NUMERIC,
  REAL,
  DOUBLE,
  /** Text, and every type that has no other constant here. */
  TEXT,
  BINARY,
  UUID,
  DATE,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  INTERVAL,
  /** JSON, and structs, maps and variants. */
  JSON
}
