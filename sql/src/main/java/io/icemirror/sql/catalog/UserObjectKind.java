package io.icemirror.sql.catalog;

import io.icemirror.core.model.TableName;
import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.error.SqlException;
import io.icemirror.sql.grammar.QualifiedName;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import java.util.Locale;

/**
 * A kind of object.
 *
 * @param <T> what the kind's store holds for one object
 * @param keyword as statements spell it, such as "FILE FORMAT"
 * @param syntax the lexical rules of its statements
 */
public record UserObjectKind<T>(String keyword, Syntax syntax) {
  /** Returns the failure of a statement that needs an object which is not there. */
  public SqlException missing(TableName name) {
    return SqlError.DOES_NOT_EXIST.because(
        "%s %s does not exist. SHOW %sS lists those that do.".formatted(title(), name, keyword));
  }

  SqlException taken(TableName name) {
    return SqlError.ALREADY_EXISTS.because(
        "%s %s already exists. Use CREATE OR REPLACE %s, or IF NOT EXISTS."
            .formatted(title(), name, keyword));
  }

  String[] words() {
    return keyword.split(" ");
  }

  String[] pluralWords() {
    return (keyword + "S").split(" ");
  }

  /** Consumes the name of an object of this kind. */
  public QualifiedName readName(TokenCursor in) {
    return QualifiedName.read(in, "the name of the " + keyword.toLowerCase(Locale.ROOT));
  }

  private String title() {
    return keyword.charAt(0) + keyword.substring(1).toLowerCase(Locale.ROOT);
  }
}
