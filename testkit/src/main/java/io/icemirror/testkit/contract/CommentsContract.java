package io.icemirror.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Comments on tables and columns. */
public interface CommentsContract extends Topic {
  @Test
  default void commentsArriveAndFollowTheirObjects() throws InterruptedException {
    String awkward = "it's \\' $$ \"so\";\n-- é\\";
    HandTable table =
        log().create("t", "id int key", "a decimal", "b timestamp", "c int").insert(1, 2, null, 4);
    table.comment(awkward, null, "of a", awkward, "of c");
    rig().follow();
    assertThat(comments(table)).containsExactly(awkward, "a|of a", "b|" + awkward, "c|of c");

    table.rescale(1, "decimal(38,20)");
    table.widenColumn(2, "timestamptz");
    table.renameColumn(3, "d");
    table.addColumn("c", "int", null);
    rig().follow();
    assertThat(comments(table)).containsExactly(awkward, "a|of a", "b|" + awkward, "d|of c");

    table.rename("archive", "u");
    rig().follow();
    assertThat(comments(table)).containsExactly(awkward, "a|of a", "b|" + awkward, "d|of c");

    table.comment(null, "the key", null, "of b", "of c");
    rig().follow();
    assertThat(comments(table)).containsExactly("b|of b", "d|of c", "id|the key");
    rig().assertMirrored(table);
  }

  /** Returns the table's comment, and then those of its columns by name. */
  private List<String> comments(HandTable table) throws InterruptedException {
    String from =
        " FROM information_schema.%s WHERE lower(table_schema) = '%s' AND lower(table_name) = '%s'"
            + " AND %s IS NOT NULL ORDER BY 1";
    List<String> comments = new ArrayList<>();
    for (String object : List.of("table", "column")) {
      String comment = commentOf(object);
      comments.addAll(
          rig()
              .query(
                  (object.equals("table") ? "SELECT " : "SELECT lower(column_name), ")
                      + comment
                      + from.formatted(
                          object + "s", table.name().schema(), table.name().table(), comment)));
    }
    return comments;
  }
}
