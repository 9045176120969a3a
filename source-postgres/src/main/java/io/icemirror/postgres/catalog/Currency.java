package io.icemirror.postgres.catalog;

import io.icemirror.postgres.catalog.SourceTable.Attribute;
import io.icemirror.postgres.values.PgType;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * What the database's {@code lc_monetary} makes of {@code money}, which is stored as a count of the
 * currency's smallest unit.
 *
 * @param scale the number of decimals
 * @param sample two amounts as text, which are the same for locales that print alike
 */
public record Currency(int scale, String sample) {
  /** That of the locale C, under which a log of format 1 was written. */
  public static final Currency PLAIN = new Currency(2, "$1,234,567.00 -$1,234,567.00");

  private static final long MONEY = 790;

  /** Returns the currency of one of our connections, which is fixed when it is opened. */
  public static Currency of(Connection connection) throws SQLException {
    return Queries.first(
            connection,
            "SELECT scale(0::money::numeric), "
                + StoredText.of("concat_ws(' ', 1234567::money, (-1234567)::money)"),
            row -> new Currency(row.getInt(1), StoredText.read(row, 2)))
        .orElseThrow();
  }

  /** Returns a table whose {@code money} types have the scale as their modifier. */
  public SourceTable applyTo(SourceTable table) {
    return table.columns().stream().anyMatch(column -> isMoney(column.type()))
        ? table.withColumns(table.columns().stream().map(this::applyTo).toList())
        : table;
  }

  private Attribute applyTo(Attribute column) {
    PgType type = column.type();
    return isMoney(type)
        ? column.withType(new PgType(type.oid(), scale, type.elementOid(), type.delimiter()))
        : column;
  }

  private static boolean isMoney(PgType type) {
    return type.oid() == MONEY || type.elementOid() == MONEY;
  }
}
