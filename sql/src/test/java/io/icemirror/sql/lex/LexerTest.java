package io.icemirror.sql.lex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class LexerTest {
  private static List<String> lex(String text, Syntax syntax) {
    return Lexer.tokens(SqlText.of(text), syntax).stream()
        .filter(token -> !token.isEnd())
        .map(token -> token.kind() + " " + token.value())
        .toList();
  }

  @Test
  void everyKindOfTokenHasItsValue() {
    assertThat(
            lex(
                "metadata$action \"a\"\"b\" 'it''s' $$;'$$ $1 $n 1.5e-3=>@in/*.csv)",
                Syntax.SNOWFLAKE))
        .containsExactly(
            "WORD metadata$action",
            "QUOTED_NAME a\"b",
            "STRING it's",
            "STRING ;'",
            "POSITION 1",
            "VARIABLE n",
            "NUMBER 1.5e-3",
            "SYMBOL =>",
            "STAGE in/*.csv",
            "SYMBOL )");
  }

  @Test
  void theTwoSyntaxesDifferInEscapesAndComments() {
    assertThat(lex("'a\\' e'\\'\\n' $t$ $$ $t$ /* /* */ */ 4//2", Syntax.DUCKDB))
        .containsExactly(
            "STRING a\\",
            "STRING '\n",
            "STRING  $$ ",
            "NUMBER 4",
            "SYMBOL /",
            "SYMBOL /",
            "NUMBER 2");
    assertThat(lex("'\\'\\t\\x41\\101\\\\' /* /* */ 4//2", Syntax.SNOWFLAKE))
        .containsExactly("STRING '\tAA\\", "NUMBER 4");
  }

  @Test
  void whatIsNotClosedIsLocatedAtItsStart() {
    for (String open : List.of("'x", "\"x", "$$x", "/* x")) {
      assertThatThrownBy(() -> lex("a\n  b " + open, Syntax.DUCKDB))
          .isInstanceOf(SyntaxException.class)
          .hasMessageContainingAll("line 2, column 5", "not closed");
    }
  }

  @Test
  void aCursorSaysWhatItExpectedButNeverShowsAString() {
    TokenCursor in =
        new TokenCursor(new SqlText("create \"stream\"\n 'secret'", 7, 3), Syntax.DUCKDB);
    assertThatThrownBy(() -> in.expect("CREATE", "STREAM"))
        .hasMessage("Syntax error at line 7, column 10: expected STREAM but found '\"stream\"'.");
    in.next();
    assertThatThrownBy(in::expectEnd)
        .hasMessageContaining("line 8, column 2")
        .hasMessageNotContaining("secret");
  }
}
