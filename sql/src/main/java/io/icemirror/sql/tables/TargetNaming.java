package io.icemirror.sql.tables;

import java.io.Serializable;

/** How a target names tables. It is known without connecting, and travels in the job graph. */
public interface TargetNaming extends Serializable {
  /** Returns the schema that a bare name is in. */
  String defaultSchema();

  /** Returns the target's unquoted spelling of a schema, table or column that the log names. */
  String targetName(String logName);
}
