package io.icemirror.postgres.values;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Secret;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The key under which columns are hashed, as it was when this was made. */
public final class HashKey {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int ID_BYTES = 8;

  private final SecretKeySpec key;
  private final String id;

  public HashKey(Secret secret) {
    String text = secret.resolve();
    if (text.isBlank()) {
      throw new MirrorException(
          MirrorException.Kind.NEEDS_ACTION,
          "source.hash-key is empty. Make it a long random text, such as `openssl rand -hex 32` prints.");
    }
    key = new SecretKeySpec(text.getBytes(StandardCharsets.UTF_8), ALGORITHM);
    // No column's text has a zero byte, so this is the hash of no value.
    id = HexFormat.of().formatHex(newMac().doFinal(new byte[1]), 0, ID_BYTES);
  }

  /** Returns what tells this key from others, and may be stored. */
  public String id() {
    return id;
  }

  /** Returns a codec that puts the hash of a text, in hex. */
  Codec newCodec() {
    Mac mac = newMac();
    return (data, from, to, cells) -> {
      mac.update(data, from, to - from);
      cells.putString(HexFormat.of().formatHex(mac.doFinal()));
      return true;
    };
  }

  /** Returns what hashes under this key, for use by one thread. */
  public Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java has no " + ALGORITHM, e);
    }
  }
}
