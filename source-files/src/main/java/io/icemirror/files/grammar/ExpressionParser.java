package io.icemirror.files.grammar;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.ValueType;
import io.icemirror.core.model.ValueType.Kind;
import io.icemirror.files.model.Expression;
import io.icemirror.files.model.Expression.Call;
import io.icemirror.files.model.Expression.Cast;
import io.icemirror.files.model.Expression.Literal;
import io.icemirror.files.model.Expression.Metadata;
import io.icemirror.files.model.Expression.Scalar;
import io.icemirror.sql.grammar.Options;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.Token;
import io.icemirror.sql.lex.TokenCursor;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reads one item of a SELECT list. */
public final class ExpressionParser {
  /** Parsing and evaluation both recurse, so the size of an expression is bounded. */
  private static final int MOST_STEPS = 200;

  private final TokenCursor cursor;
  private int steps;

  ExpressionParser(TokenCursor cursor) {
    this.cursor = cursor;
  }

  /**
   * Returns a column's default if a pipe can compute it: a plain constant, or the time of the load.
   */
  public static Optional<Expression> columnDefault(String sql, ValueType type) {
    if (sql.contains("\\") || sql.contains("$")) {
      return Optional.empty();
    }
    try {
      TokenCursor cursor = new TokenCursor(SqlText.of(sql), Syntax.DUCKDB);
      Expression expression = new ExpressionParser(cursor).expression();
      boolean plain =
          expression instanceof Literal
              ? type.equals(ValueType.of(Kind.STRING)) || sql.matches("-?[0-9]+")
              : expression == Metadata.START_SCAN_TIME;
      return cursor.atEnd() && plain ? Optional.of(expression) : Optional.empty();
    } catch (MirrorException e) {
      return Optional.empty();
    }
  }

  Expression expression() {
    List<Expression> parts = new ArrayList<>();
    do {
      parts.add(postfix());
    } while (cursor.accept("||"));
    if (cursor.peek().isAny("+", "-", "*", "/", "%", "=", "<", ">", "<=", ">=", "<>", "!=")) {
      throw cursor.peek().unsupported("The operator " + cursor.peek().text() + " in a pipe");
    }
    return parts.size() == 1 ? parts.get(0) : new Call(Scalar.CONCAT, parts);
  }

  Metadata metadata() {
    Token word = cursor.expect(Token.Kind.WORD, "a METADATA$ column");
    return Arrays.stream(Metadata.values())
        .filter(column -> word.is("METADATA$" + column))
        .findFirst()
        .orElseThrow(() -> word.unsupported("The column " + word.upper()));
  }

  private Expression postfix() {
    step();
    Expression value = primary();
    while (cursor.peek().isAny("::", ":", ".", "[")) {
      step();
      Token operator = cursor.next();
      if (operator.is("::")) {
        value = new Cast(value, type(), null, false);
      } else if (operator.is("[")) {
        value = subscript(value);
        cursor.expect("]");
      } else {
        value = new Expression.Member(value, cursor.name("a key").value());
      }
    }
    return value;
  }

  private void step() {
    if (++steps > MOST_STEPS) {
      throw cursor.peek().error("the expression has more than " + MOST_STEPS + " parts");
    }
  }

  private Expression subscript(Expression value) {
    return cursor.peek().kind() == Token.Kind.STRING
        ? new Expression.Member(value, cursor.next().value())
        : new Expression.Element(value, Options.count(cursor, "an index", 0, Integer.MAX_VALUE));
  }

  /**
   * In Snowflake every INT has 38 digits and every FLOAT 64 bits; the column narrows them later.
   */
  private ValueType type() {
    ValueType type = Types.read(cursor, "").requireType();
    ValueType wide =
        switch (type.kind()) {
          case SMALLINT, INT -> ValueType.of(Kind.LONG);
          case FLOAT -> ValueType.of(Kind.DOUBLE);
          default -> type.element();
        };
    return type.list() ? wide.asList() : wide;
  }

  private Expression primary() {
    if (cursor.peek().isName() && cursor.peek(1).is(".")) {
      // The stage's alias says nothing, as there is only one.
      cursor.next();
      cursor.next();
    }
    Token token = cursor.peek();
    if (token.kind() == Token.Kind.POSITION) {
      if (!token.value().matches("[1-9][0-9]{0,3}")) {
        throw token.error("fields are numbered from $1 to $9999");
      }
      return new Expression.Field(Integer.parseInt(cursor.next().value()));
    }
    if (token.kind() == Token.Kind.STRING) {
      return new Literal(cursor.next().value());
    }
    if (token.kind() == Token.Kind.NUMBER || token.is("-")) {
      return number();
    }
    if (cursor.accept("(")) {
      Expression inner = expression();
      cursor.expect(")");
      return inner;
    }
    if (token.is("*")) {
      throw token.unsupported("SELECT * in a pipe (list the fields as $1, $2)");
    }
    if (token.kind() == Token.Kind.WORD) {
      return token.upper().startsWith("METADATA$") ? metadata() : word(cursor.next());
    }
    throw cursor.expected("a field such as $1");
  }

  private Expression number() {
    String sign = cursor.accept("-") ? "-" : "";
    Token token = cursor.expect(Token.Kind.NUMBER, "a number");
    if (!token.text().matches("[0-9]{1,38}(\\.[0-9]{0,38})?|\\.[0-9]{1,38}")) {
      throw token.error("expected a plain number of at most 38 digits");
    }
    return new Literal(new BigDecimal(sign + token.text()));
  }

  private Expression word(Token word) {
    if (word.isAny("NULL", "TRUE", "FALSE")) {
      return new Literal(word.is("NULL") ? null : word.is("TRUE"));
    }
    if (word.isAny("CURRENT_TIMESTAMP", "CURRENT_DATE", "NOW", "SYSDATE")) {
      cursor.accept("(", ")");
      return word.is("CURRENT_DATE")
          ? new Cast(Metadata.START_SCAN_TIME, ValueType.of(Kind.DATE), null, false)
          : Metadata.START_SCAN_TIME;
    }
    if (word.isAny("DISTINCT", "TOP", "CASE", "SELECT")) {
      throw word.unsupported(word.upper() + " within a pipe's SELECT");
    }
    if (!cursor.accept("(")) {
      throw word.error(
          "expected a field such as $1 or $1:" + word.text() + " but found '" + word.text() + "'");
    }
    Expression call = call(word);
    cursor.expect(")");
    return call;
  }

  private Expression call(Token function) {
    boolean lenient = function.upper().startsWith("TRY_");
    String name = lenient ? function.upper().substring("TRY_".length()) : function.upper();
    return switch (name) {
      case "CAST" -> {
        Expression value = expression();
        cursor.expect("AS");
        yield new Cast(value, type(), null, lenient);
      }
      case "TO_DATE" -> temporal(Kind.DATE, lenient);
      case "TO_TIME" -> temporal(Kind.TIME, lenient);
      case "TO_TIMESTAMP", "TO_TIMESTAMP_NTZ" -> temporal(Kind.TIMESTAMP, lenient);
      case "TO_TIMESTAMP_TZ", "TO_TIMESTAMP_LTZ" -> temporal(Kind.TIMESTAMPTZ, lenient);
      case "TO_NUMBER", "TO_DECIMAL", "TO_NUMERIC" ->
          new Cast(
              expression(),
              cursor.accept(",") ? Types.decimal(cursor) : ValueType.decimal(38, 0),
              null,
              lenient);
      case "TO_DOUBLE" -> plain(Kind.DOUBLE, lenient);
      case "TO_BOOLEAN" -> plain(Kind.BOOLEAN, lenient);
      case "TO_BINARY" -> plain(Kind.BINARY, lenient);
      case "TO_VARCHAR", "TO_CHAR" -> plain(Kind.STRING, lenient);
      case "GET", "XMLGET" -> {
        Expression value = expression();
        cursor.expect(",");
        Expression found = subscript(value);
        yield name.equals("GET")
            ? found
            : new Expression.Element(
                found,
                cursor.accept(",") ? Options.count(cursor, "an index", 0, Integer.MAX_VALUE) : 0);
      }
      default -> scalar(function);
    };
  }

  private Expression plain(Kind kind, boolean lenient) {
    return new Cast(expression(), ValueType.of(kind), null, lenient);
  }

  private Expression temporal(Kind kind, boolean lenient) {
    Expression value = expression();
    return new Cast(
        value, ValueType.of(kind), cursor.accept(",") ? cursor.string("a format") : null, lenient);
  }

  private Expression scalar(Token function) {
    String name =
        function.isAny("NVL", "IFNULL")
            ? "COALESCE"
            : function.is("SUBSTRING") ? "SUBSTR" : function.upper();
    Scalar scalar =
        Arrays.stream(Scalar.values())
            .filter(candidate -> candidate.name().equals(name))
            .findFirst()
            .orElseThrow(() -> function.unsupported("The function " + name + " in a pipe"));
    List<Expression> arguments = new ArrayList<>();
    do {
      arguments.add(expression());
    } while (cursor.accept(","));
    if (!scalar.takes(arguments.size())) {
      throw function.error(name + " does not take " + arguments.size() + " arguments");
    }
    return new Call(scalar, arguments);
  }
}
