package io.icemirror.duckdb.engine;

import io.icemirror.sql.error.SqlError;
import java.util.Locale;

/**
 * Classes DuckDB's failures. Its driver gives no SQLSTATE, but each message starts with a class.
 */
final class DuckDbErrors {
  private DuckDbErrors() {}

  static SqlError classify(String message) {
    String firstLine = message.lines().findFirst().orElse("");
    int end = firstLine.indexOf(" Error: ");
    return switch (end < 0 ? "" : firstLine.substring(0, end)) {
      case "Parser", "Syntax" -> SqlError.SYNTAX_ERROR;
      case "Not implemented" -> SqlError.UNSUPPORTED;
      case "Catalog" ->
          firstLine.contains("already exists")
              ? SqlError.ALREADY_EXISTS
              : firstLine.contains("does not exist")
                  ? SqlError.DOES_NOT_EXIST
                  : SqlError.INVALID_REFERENCE;
      case "Binder", "Mismatch Type", "Invalid type" -> SqlError.INVALID_REFERENCE;
      case "Conversion", "Out of Range", "Divide by Zero", "Decimal" -> SqlError.INVALID_DATA;
      case "Invalid Input" -> SqlError.INVALID_ARGUMENT;
      case "Constraint" -> SqlError.CONSTRAINT_VIOLATION;
      case "TransactionContext" ->
          firstLine.toLowerCase(Locale.ROOT).contains("conflict")
              ? SqlError.TRANSACTION_CONFLICT
              : SqlError.INVALID_TRANSACTION_STATE;
      case "Dependency" -> SqlError.DEPENDENT_OBJECTS;
      case "Permission" -> SqlError.NOT_PERMITTED;
      case "Out of Memory" -> SqlError.OUT_OF_MEMORY;
      case "IO", "HTTP" -> SqlError.IO_ERROR;
      case "INTERRUPT" -> SqlError.CANCELLED;
      default -> SqlError.TARGET_ERROR;
    };
  }
}
