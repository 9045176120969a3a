/**
 * Files and the Iceberg catalog at the log's location, on a local disk or in object storage, and
 * the JSON form of what is stored there. Nothing here knows what the files mean.
 */
@NullMarked
package io.icemirror.core.storage;

import org.jspecify.annotations.NullMarked;
