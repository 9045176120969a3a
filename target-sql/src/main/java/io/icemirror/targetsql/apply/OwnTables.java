package io.icemirror.targetsql.apply;

import io.icemirror.targetsql.rows.Dialect;

/**
 * How one target stores the mirror's position row and its records of tables.
 *
 * @param position the quoted name of the table that has the position row
 * @param records the quoted name of the table of records
 * @param positionColumn the name of the column that holds a position, in both
 * @param namesTables whether a record has its table's schema and name after the id
 */
public record OwnTables(
    Dialect dialect, String position, String records, String positionColumn, boolean namesTables) {}
