package io.icemirror.postgres.values;

import io.icemirror.core.log.parquet.Cells;

/** Lets a codec be asked whether a value fits, without a file. */
enum NoCells implements Cells {
  INSTANCE;

  @Override
  public void putNull() {}

  @Override
  public void putBoolean(boolean value) {}

  @Override
  public void putInt(int value) {}

  @Override
  public void putLong(long value) {}

  @Override
  public void putFloat(float value) {}

  @Override
  public void putDouble(double value) {}

  @Override
  public void putDecimal(long high, long low) {}

  @Override
  public void putBytes(byte[] bytes, int offset, int length) {}

  @Override
  public void beginList() {}

  @Override
  public void endList() {}
}
