package io.icemirror.core.control;

/**
 * Why the last round of a background loop failed.
 *
 * @param time when, in milliseconds since 1970
 */
public record LoopFailure(String loop, long time, String error) {}
