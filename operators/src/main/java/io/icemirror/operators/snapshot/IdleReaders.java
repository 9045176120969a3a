package io.icemirror.operators.snapshot;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;

/** The readers that have asked for a range. Only the first few may copy, to spare the source. */
final class IdleReaders {
  private final int mostReaders;
  private final Set<Integer> idle = new TreeSet<>();

  IdleReaders(int mostReaders) {
    this.mostReaders = mostReaders;
  }

  void add(int reader) {
    if (reader < mostReaders) {
      idle.add(reader);
    }
  }

  void remove(int reader) {
    idle.remove(reader);
  }

  /** Gives each one a range while there are any. It takes no range that it cannot hand over. */
  <T> void assign(Set<Integer> registered, Supplier<Optional<T>> ranges, ObjIntConsumer<T> give) {
    idle.retainAll(registered);
    for (int reader : List.copyOf(idle)) {
      ranges
          .get()
          .ifPresent(
              range -> {
                idle.remove(reader);
                give.accept(range, reader);
              });
    }
  }
}
