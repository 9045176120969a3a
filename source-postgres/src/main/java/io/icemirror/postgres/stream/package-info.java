/**
 * Reads the slot and cuts the stream into blocks.
 *
 * <p>The reader copies rows into blocks without decoding them, so that the writers can share that
 * work, and follows schema changes in order.
 */
@NullMarked
package io.icemirror.postgres.stream;

import org.jspecify.annotations.NullMarked;
