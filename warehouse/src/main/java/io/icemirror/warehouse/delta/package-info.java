/**
 * How tables and views differ between two moments.
 *
 * <p>Everything here is a <i>weighted</i> query: rows with an id and a weight, +1 for a row that
 * comes and -1 for one that goes. Weighted queries add up with UNION ALL, and equal rows cancel. So
 * a range of the change log is its own difference, a table's earlier contents are its rows minus
 * that difference, and a view of projections, filters, unions and inner joins has a difference that
 * follows from its tables' by the product rule.
 *
 * <p>The log does not hold the old rows of a truncate, of a new snapshot, or of a table whose
 * deletes carry only the key. {@link io.icemirror.warehouse.delta.RecordedSteps} saves the
 * difference of such an apply in the apply's own transaction. Ordinary tables have no log, and are
 * compared with a kept copy.
 */
@NullMarked
package io.icemirror.warehouse.delta;

import org.jspecify.annotations.NullMarked;
