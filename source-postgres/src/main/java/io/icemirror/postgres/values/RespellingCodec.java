package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Changes a value's text before another codec reads it. */
record RespellingCodec(UnaryOperator<String> respell, Codec next) implements Codec {
  /** Returns the other codec itself if there is nothing to change. */
  static Codec before(Optional<UnaryOperator<String>> respell, Codec next) {
    return respell.<Codec>map(change -> new RespellingCodec(change, next)).orElse(next);
  }

  @Override
  public boolean putText(byte[] data, int from, int to, Cells cells) {
    byte[] text =
        respell
            .apply(new String(data, from, to - from, StandardCharsets.UTF_8))
            .getBytes(StandardCharsets.UTF_8);
    return next.putText(text, 0, text.length, cells);
  }
}
