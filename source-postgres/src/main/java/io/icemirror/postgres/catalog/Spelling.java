package io.icemirror.postgres.catalog;

import java.util.List;

/**
 * The state of the catalog with which a table's values were last known to agree. The log keeps it,
 * so that a start can tell what happened while no job ran.
 *
 * @param slots the columns that it speaks for
 * @param currency the {@link Currency#sample}
 * @param newest the highest OID that an object had
 * @param digest of the names of the objects up to that OID
 * @param number no value was a higher number, which is how a dropped object is printed
 * @param drops how many objects Postgres's statistics had seen dropped
 * @param lsn a place in the WAL before that look at the catalog
 */
public record Spelling(
    List<Integer> slots,
    String currency,
    long newest,
    long digest,
    long number,
    long drops,
    long lsn) {
  /**
   * What a look found for one table.
   *
   * @param stale whether some value that the table has now may be in the log with another text
   * @param renamed whether something was renamed or dropped by which a delete could miss its row
   * @param since the place in the WAL from which deletes could have done so
   * @param findsRowsByText whether that holds for a table that the stream has seen dropped, too
   */
  public record Check(
      long table,
      Spelling spelling,
      boolean stale,
      boolean renamed,
      long since,
      boolean findsRowsByText) {}

  public Spelling at(long laterLsn) {
    return new Spelling(slots, currency, newest, digest, number, drops, laterLsn);
  }

  /** Returns whether the two differ in nothing that a start needs. */
  public boolean servesFor(Spelling other) {
    return slots.equals(other.slots)
        && currency.equals(other.currency)
        && newest == other.newest
        && digest == other.digest
        && number == other.number;
  }
}
