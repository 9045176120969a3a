package io.icemirror.files.format;

import io.icemirror.files.model.FileFormat;
import io.icemirror.files.model.FormatOption;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.UUID;

/** What the readers of binary formats share. */
final class BinaryValues {
  private BinaryValues() {}

  static String utf8(ByteBuffer bytes, FileFormat format) {
    try {
      return format.flag(FormatOption.REPLACE_INVALID_CHARACTERS, false)
          ? StandardCharsets.UTF_8.decode(bytes).toString()
          : StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw BadData.inRecord(
          "A string is not valid UTF-8. Set REPLACE_INVALID_CHARACTERS = TRUE to load it.");
    }
  }

  /** Returns an Instant, or else the LocalDateTime, that lies so many units after 1970. */
  static Object timestamp(long units, long unitsInSecond, boolean instant) {
    Instant time =
        Instant.ofEpochSecond(
            Math.floorDiv(units, unitsInSecond),
            Math.floorMod(units, unitsInSecond) * (1_000_000_000 / unitsInSecond));
    return instant ? time : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
  }

  static UUID uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong());
  }
}
