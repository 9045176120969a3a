package io.icemirror.postgres.schema;

import io.icemirror.postgres.catalog.Notice;
import io.icemirror.postgres.catalog.SourceComments;
import io.icemirror.postgres.catalog.Spelling;
import java.util.Optional;

/** Takes what only a look at the catalog can find: comments, and names that values print. */
final class CatalogFindings {
  private final TableRegister register;
  private final Deletions deletions;

  CatalogFindings(TableRegister register, Deletions deletions) {
    this.register = register;
    this.deletions = deletions;
  }

  void accept(Notice notice) {
    if (!notice.dropped().isEmpty()) {
      register.mirrored().forEach(table -> deletions.noteDrop(table.id()));
    }
    String encoded = notice.comments();
    if (encoded != null) {
      SourceComments comments = SourceComments.decode(encoded);
      mirrored(comments.table())
          .ifPresent(table -> register.comment(table, MirroredComments.of(table, comments)));
    }
    Spelling.Check check = notice.spelling();
    if (check != null) {
      mirrored(check.table()).ifPresent(table -> accept(table, check));
    }
  }

  private void accept(Tracked table, Spelling.Check check) {
    // The old text is in the log already, so to hold the target here would gain nothing.
    if (deletions.mayHaveMissed(table.id(), check) || check.stale()) {
      register.refresh(table, "a name or a currency that its values print may have changed");
    }
    register.spell(table, check.spelling());
  }

  private Optional<Tracked> mirrored(long oid) {
    return register.holding(oid).filter(table -> table.table().oid() == oid);
  }
}
