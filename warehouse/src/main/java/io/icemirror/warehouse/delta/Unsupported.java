package io.icemirror.warehouse.delta;

/** A view has a construct whose changes do not follow from its tables' changes. */
final class Unsupported extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Unsupported(String construct) {
    super(construct);
  }
}
