/**
 * Reads the slot and cuts the stream into blocks.
 *
 * <p>{@link io.icemirror.postgres.stream.SlotTakeover} takes the slot and then the epoch. The
 * reader then copies rows into blocks without decoding them, follows schema changes in order, and
 * confirms to Postgres only what it has read back from the meta log. Nothing here is kept in
 * Flink's state.
 */
@NullMarked
package io.icemirror.postgres.stream;

import org.jspecify.annotations.NullMarked;
