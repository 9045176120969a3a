package io.icemirror.postgres.connect;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A socket that takes much from the system at a time, where the driver asks for 8 kB.
 *
 * <p>While a reader keeps acknowledging, each small message of the server travels as a packet of
 * its own. When it reads in short bursts, they share packets, and the server's kernel time halves.
 */
public final class ReadAheadSocket extends Socket {
  private static final int USUAL_BYTES = 64 << 10;
  private static final int MOST_BYTES = 4 << 20;

  /** With less than this waiting, a burst would only chase a busy sender. */
  private static final int WORTH_A_READ = 4 << 10;

  private @Nullable Input input;

  /** Takes in what has arrived, without waiting, and returns how much can now be read. */
  public int gather() throws IOException {
    return input().gather();
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return input();
  }

  private synchronized Input input() throws IOException {
    InputStream direct = super.getInputStream();
    if (input == null) {
      input = new Input(direct);
    }
    return input;
  }

  private static final class Input extends BufferedInputStream {
    private final InputStream direct;

    Input(InputStream direct) {
      super(direct, USUAL_BYTES);
      this.direct = direct;
    }

    synchronized int gather() throws IOException {
      byte[] bytes = buf;
      if (bytes == null) {
        throw new IOException("The socket is closed");
      }
      System.arraycopy(bytes, pos, bytes, 0, count - pos);
      count -= pos;
      pos = 0;
      while (count < MOST_BYTES && direct.available() >= WORTH_A_READ) {
        if (count == bytes.length) {
          bytes = Arrays.copyOf(bytes, 2 * count);
          buf = bytes;
        }
        count += Math.max(0, direct.read(bytes, count, bytes.length - count));
      }
      return count;
    }
  }
}
