/** What the database file holds: users' tables and views, and the records of streams and tasks. */
@NullMarked
package io.icemirror.warehouse.catalog;

import org.jspecify.annotations.NullMarked;
