package io.icemirror.core.log;

import io.icemirror.core.storage.Layout;

/**
 * A data file of the meta log. Its name says what it holds, so that followers need no manifests.
 *
 * @param state whether it holds the full state at {@code last}, rather than entries
 * @param time when its last entry was appended
 * @param salt a random name, and from format 2 on the checksum of the rows
 */
public record MetaFile(boolean state, long first, long last, long time, String salt) {
  public static MetaFile parse(String location) {
    String[] parts = Layout.fileName(location).split("[-.]", -1);
    return new MetaFile(
        parts[0].equals("state"),
        Long.parseLong(parts[1]),
        Long.parseLong(parts[2]),
        Long.parseLong(parts[3]),
        parts[4]);
  }

  String name() {
    return (state ? "state-" : "entries-") + first + "-" + last + "-" + time + "-" + salt + ".avro";
  }

  public String path() {
    return Layout.META + "/data/" + name();
  }
}
