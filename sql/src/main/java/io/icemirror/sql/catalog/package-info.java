/**
 * The objects that users create by name: streams, tasks, stages, file formats, pipes and Iceberg
 * tables.
 *
 * <p>CREATE, ALTER, DROP, SHOW and DESCRIBE are written once here, as is the lookup of a name, so
 * that all kinds behave alike. A kind supplies only an {@link
 * io.icemirror.sql.catalog.ObjectStore}. Streams and tasks are stored in the target, since they
 * must change in its transactions. The others are stored in the log's storage, since the job needs
 * them whatever the target is.
 */
@NullMarked
package io.icemirror.sql.catalog;

import org.jspecify.annotations.NullMarked;
