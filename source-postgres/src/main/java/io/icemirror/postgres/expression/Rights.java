package io.icemirror.postgres.expression;

/** A way to have an expression run with no more rights than its table's owner has. */
interface Rights {
  /**
   * Returns the statement that makes a temporary function of an array of texts.
   *
   * @param query the function's body
   */
  String define(String function, String result, String query);
}
