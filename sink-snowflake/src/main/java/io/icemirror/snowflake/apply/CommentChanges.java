package io.icemirror.snowflake.apply;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.Comments;
import io.icemirror.core.model.TableShape;
import io.icemirror.snowflake.dialect.Quoting;
import io.icemirror.snowflake.dialect.SnowflakeDialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * The DDL that gives a table its source's comments, once it has its final names. Only what has
 * changed is written, so a user's own comments stay. No comment is worth holding up rows for.
 */
final class CommentChanges {
  private CommentChanges() {}

  /** {@code had} holds the comments of the table and of those of its columns that were kept. */
  static List<ContractPhase.Step> steps(SnowflakeDialect dialect, Comments had, TableShape shape) {
    String alter =
        "ALTER %s IF EXISTS %s ".formatted(dialect.tableKeyword(), dialect.table(shape.target()));
    List<String> actions = new ArrayList<>();
    String ofTable = shape.comments().table();
    if (!Objects.equals(had.table(), ofTable)) {
      actions.add(ofTable == null ? "UNSET COMMENT" : "SET COMMENT = " + Quoting.text(ofTable));
    }
    StringJoiner columns = new StringJoiner(", ", "ALTER ", "").setEmptyValue("");
    for (Column column : shape.columns()) {
      Optional<String> text = shape.comments().on(column);
      if (!text.equals(had.on(column))) {
        String action = text.map(words -> "COMMENT " + Quoting.text(words)).orElse("UNSET COMMENT");
        columns.add("COLUMN " + dialect.name(column.name()) + " " + action);
      }
    }
    if (columns.length() > 0) {
      actions.add(columns.toString());
    }
    return actions.stream()
        .map(action -> new ContractPhase.Step(alter + action, null, null, true))
        .toList();
  }
}
