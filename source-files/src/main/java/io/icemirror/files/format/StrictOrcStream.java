package io.icemirror.files.format;

import java.io.EOFException;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.PositionProvider;
import org.apache.orc.storage.common.io.DiskRangeList;

/**
 * A stream that fails when it is read past its end. Apache ORC's decoder of integers otherwise goes
 * on asking a damaged stream for more, for hours.
 */
final class StrictOrcStream extends InStream {
  private final InStream in;

  StrictOrcStream(InStream in) {
    super("a stream", 0, 0);
    this.in = in;
  }

  @Override
  public int read() throws IOException {
    return present(in.read());
  }

  @Override
  public int read(byte[] buffer, int offset, int count) throws IOException {
    return present(in.read(buffer, offset, count));
  }

  @Override
  public int available() throws IOException {
    return in.available();
  }

  @Override
  public void seek(PositionProvider position) throws IOException {
    in.seek(position);
  }

  @Override
  public void changeIv(Consumer<byte[]> change) {
    in.changeIv(change);
  }

  @Override
  protected void setCurrent(DiskRangeList range, boolean jump) {
    throw new UnsupportedOperationException("The inner stream has the ranges");
  }

  @Override
  public void close() {
    in.close();
  }

  private static int present(int result) throws EOFException {
    if (result < 0) {
      throw new EOFException("a stream ends within a number");
    }
    return result;
  }
}
