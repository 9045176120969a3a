package io.icemirror.postgres.catalog;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.icemirror.core.model.TableName;
import io.icemirror.core.storage.Json;
import io.icemirror.postgres.values.Extent;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of the notices table: what a DDL command, a look at the catalog or a command's marker has
 * to tell the stream reader, at its place in the stream. Relations are named by OID.
 *
 * @param doubtful whether the transaction may have seen an old catalog
 * @param created tables and leaves that were created empty
 * @param filling if CREATE TABLE AS is about to run, the publication's entries for whole schemas
 * @param filled if that command has ended, the table that it made
 * @param dropped relations that no longer exist
 * @param absorbed partitions of tables that are not described here
 * @param rewritten leaves whose values were computed anew
 * @param unselected tables that are unlogged, or that the patterns do not select
 * @param names those of the logged ones, as the patterns in Postgres need not be the job's
 * @param suspects relations that may have changed in ways that could not be described
 * @param forms those of the types that were changed; see {@link SourceTable#forms}
 * @param republishing whether a publication is about to be altered
 * @param comments see {@link SourceComments#decode}
 */
public record Notice(
    boolean doubtful,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Long> created,
    @Nullable List<Long> filling,
    @Nullable List<Long> filled,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Long> dropped,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Long> absorbed,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Long> rewritten,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Long> unselected,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Map<Long, TableName> names,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Long> suspects,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> forms,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Description> descriptions,
    boolean republishing,
    @Nullable Republication republication,
    @Nullable Marker marker,
    @Nullable Refusal refusal,
    @Nullable Long readmitted,
    @Nullable String comments,
    Spelling.@Nullable Check spelling,
    @Nullable Needs needs) {

  /**
   * A description, which can be trusted only for what its transaction had locked.
   *
   * @param subject the locked member of the table's tree; 0 if none is locked, as when a schema is
   *     renamed
   * @param shallow whether it leaves out the subject's leaves, because they were not touched
   * @param children the subject's direct partitions; null if they could change meanwhile
   * @param departed in that case, the leaves that were known before the look and not found by it
   * @param denial why the job's role cannot publish or copy the table, with the remedy
   */
  public record Description(
      long subject,
      boolean shallow,
      SourceTable table,
      @Nullable List<Long> children,
      @JsonSetter(nulls = Nulls.AS_EMPTY) List<Long> departed,
      @Nullable String denial) {
    /** Returns what a look at the catalog found of a selected table. */
    public static Description found(
        SourceTable table, List<Long> departed, @Nullable String denial) {
      return new Description(table.oid(), false, table, null, departed, denial);
    }

    /** Returns whether it says all that there is to know of the table. */
    public boolean whole() {
      return subject == table.oid() && !shallow;
    }

    public boolean fromTrigger() {
      return children != null;
    }
  }

  /**
   * What one command did to our publication.
   *
   * @param altered whether its transaction has changed the publication's own options
   * @param removed the entries that it dropped
   * @param entries for each leaf under an entry that it added, all that the leaf has now
   */
  public record Republication(boolean altered, List<Long> removed, Map<Long, List<Long>> entries) {}

  /** A marker is {@code checked} once the job has looked for new tables and sent it again. */
  public record Marker(String id, boolean checked) {}

  /** Why a table cannot be followed, though the catalog shows nothing against it. */
  public record Refusal(long table, String reason) {}

  /** What a snapshot of a leaf has found its values to need, by the fields of the log's table. */
  public record Needs(long leaf, int table, Map<Integer, Extent> extents) {}

  public static Notice of(Needs needs) {
    return with("needs", needs);
  }

  public static Notice of(SourceComments comments) {
    return with("comments", comments.encode());
  }

  public static Notice of(Spelling.Check check) {
    return with("spelling", check);
  }

  public static Notice of(Marker marker) {
    return with("marker", marker);
  }

  public static Notice of(Description description) {
    return with("descriptions", List.of(description));
  }

  /** Refuses a table for what its rows or its snapshots do. The reason should give the remedy. */
  public static Notice refusal(long table, String reason) {
    return with("refusal", new Refusal(table, reason));
  }

  /** Lifts such a refusal, so that the table's next whole description brings it back. */
  public static Notice readmission(long table) {
    return with("readmitted", table);
  }

  /** Returns what a look at the catalog found of a table that is no longer selected. */
  public static Notice lost(long table, boolean exists, boolean partition) {
    return with(!exists ? "dropped" : partition ? "absorbed" : "unselected", List.of(table));
  }

  private static Notice with(String field, Object value) {
    return Json.read(Json.tree(Map.of(field, value)), Notice.class);
  }
}
