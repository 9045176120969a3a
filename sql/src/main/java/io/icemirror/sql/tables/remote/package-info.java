/**
 * Lets a source use a table catalog that another part of the job serves.
 *
 * <p>The two may be on different hosts and restart apart, so they share only the log's storage. A
 * question is one file and its answer another. Every question may be asked twice without harm.
 */
@NullMarked
package io.icemirror.sql.tables.remote;

import org.jspecify.annotations.NullMarked;
