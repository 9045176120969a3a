package io.icemirror.files.admin;

import io.icemirror.files.model.ObjectName;
import io.icemirror.sql.error.SqlError;
import io.icemirror.sql.grammar.AlteredTable;
import io.icemirror.sql.lex.Syntax;
import io.icemirror.sql.lex.TokenCursor;
import io.icemirror.sql.routing.StatementHandler;
import java.util.Optional;

/** {@code ALTER TABLE ... SET | UNSET ENABLE_SCHEMA_EVOLUTION}. */
record SchemaEvolutionStatement(PipeSession pipes) implements StatementHandler {
  @Override
  public Syntax syntax() {
    return Syntax.SNOWFLAKE;
  }

  @Override
  public boolean takes(TokenCursor head) {
    return AlteredTable.skip(head)
        && head.next().isAny("SET", "UNSET")
        && head.at("ENABLE_SCHEMA_EVOLUTION");
  }

  @Override
  public Action parse(TokenCursor in) {
    AlteredTable altered = AlteredTable.read(in);
    boolean set = in.next().is("SET");
    in.expect("ENABLE_SCHEMA_EVOLUTION");
    if (set) {
      in.expect("=");
    }
    boolean enabled = set && in.bool();
    in.expectEnd();
    return sink -> {
      Optional<ObjectName> table = pipes.findTable(altered.name());
      if (table.isPresent()) {
        pipes.definitions().update(all -> all.withEvolution(table.get(), enabled));
      } else if (!altered.ifExists()) {
        throw SqlError.DOES_NOT_EXIST.because(
            "Table %s does not exist."
                .formatted(pipes.session().searchPath().qualify(altered.name())));
      }
    };
  }
}
