package io.icemirror.sql.lex;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SplitterTest {
  private final Splitter splitter = new Splitter(Syntax.DUCKDB);

  @Test
  void onlyABareSemicolonEndsAStatement() {
    assertThat(splitter.split("-- a; b\nselect ';', \";\" /* ; */ , $$;$$;;\n  begin; end -- done"))
        .containsExactly(
            new SqlText("select ';', \";\" /* ; */ , $$;$$", 2, 1),
            new SqlText("begin", 3, 3),
            new SqlText("end", 3, 10));
  }

  @Test
  void theBlockOfATaskStaysWhole() {
    String task =
        """
        create or replace task t as begin
          begin transaction;
          update a set b = case when c then 'end;' else x.end end;
          insert into d select * from e changes(information => default) at(offset => -1) end(offset => 0);
          commit;
        end""";
    assertThat(splitter.split(task + "; select 1 as begin; select 2"))
        .extracting(SqlText::text)
        .containsExactly(task, "select 1 as begin", "select 2");
  }

  @Test
  void eachStatementMayHaveItsOwnSyntax() {
    Splitter mixed =
        new Splitter(
            Syntax.DUCKDB, head -> head.at("CREATE", "PIPE") ? Syntax.SNOWFLAKE : Syntax.DUCKDB);
    assertThat(mixed.split("select '\\'; create pipe p '\\';'; select 1"))
        .extracting(SqlText::text)
        .containsExactly("select '\\'", "create pipe p '\\';'", "select 1");
  }

  @Test
  void aPromptWaitsForTheLastSemicolon() {
    assertThat(List.of("", "select 1; -- x", "create task t as begin select 1; end;"))
        .allMatch(splitter::isComplete);
    assertThat(List.of("select 1", "select ';", "/* ;", "create task t as begin select 1;"))
        .noneMatch(splitter::isComplete);
  }
}
