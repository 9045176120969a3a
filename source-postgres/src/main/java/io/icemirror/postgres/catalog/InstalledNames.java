package io.icemirror.postgres.catalog;

import io.icemirror.core.model.MirrorException;

/** The names of what one mirror keeps in Postgres. */
public record InstalledNames(String mirror) {
  /** Tables in schemas with this prefix are never mirrored. */
  public static final String PREFIX = "icemirror_";

  public InstalledNames {
    if (!mirror.matches("[a-z0-9_]{1,40}")) {
      throw new MirrorException(
          MirrorException.Kind.USAGE,
          "'%s' cannot name a mirror. Use at most 40 lower-case letters, digits and underscores."
              .formatted(mirror));
    }
  }

  /** Returns the name of the slot, the publication and the schema. It needs no quotes. */
  public String common() {
    return PREFIX + mirror;
  }

  /** Returns a statement with {@code @schema@} filled in. */
  public String sql(String template) {
    return template.replace("@schema@", common());
  }

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Returns a string constant that means the same under any session settings. */
  public static String literal(String text) {
    return (text.contains("\\") ? "E'" : "'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
