package io.icemirror.testkit.contract;

import io.icemirror.core.model.Column;
import io.icemirror.core.model.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes random changes to a few tables with few keys, and remembers every state that they had. */
public final class RandomSource {
  private static final int KEYS = 6;

  private final Rig rig;
  private final Random random;
  private final List<Subject> subjects = new ArrayList<>();
  private final TreeMap<Long, Map<Integer, List<String>>> states = new TreeMap<>();
  private int names;

  /** A table whose first column is an id, and whose second is its partition if it has any. */
  private static final class Subject {
    final HandTable table;
    final List<Long> parts = new ArrayList<>();
    final Set<Long> wanted = new TreeSet<>();
    final Map<Long, HandTable.Copy> copies = new TreeMap<>();

    Subject(HandTable table) {
      this.table = table;
    }

    int fixedColumns() {
      return table.shape().partitionColumn().isPresent() ? 2 : 1;
    }
  }

  public RandomSource(Rig rig, Random random) {
    this.rig = rig;
    this.random = random;
    HandLog log = rig.log();
    subjects.add(new Subject(log.create("keyed", "id int key", "a int", "b string")));
    subjects.add(new Subject(log.create("bare", "id int key", "a int", "b string", "d decimal")));
    subjects.add(new Subject(log.add("keyless", "id int", "a int", "d decimal")));
    subjects.forEach(subject -> subject.parts.add(0L));
    subjects.get(1).table.setKey(false, 0);
    subjects.get(2).wanted.add(0L);
    subjects.add(new Subject(log.create("parted", "id int key", "_partition long key", "a int")));
    addPart(subjects.get(3));
    addPart(subjects.get(3));
    commit();
  }

  public List<HandTable> tables() {
    return subjects.stream().map(subject -> subject.table).toList();
  }

  List<String> recordsAt(int table, long position) {
    return Objects.requireNonNull(states.floorEntry(position).getValue().get(table));
  }

  /** Logs a few random changes, and takes the snapshots that are due a step further. */
  public void batch() {
    for (int changes = 1 + random.nextInt(8); changes > 0; changes--) {
      Subject subject = pick(subjects);
      if (random.nextInt(12) == 0) {
        alter(subject);
      } else {
        change(subject);
      }
    }
    commit();
    Subject compacted = pick(subjects);
    compacted.table.compact(pick(compacted.parts));
    subjects.stream().filter(subject -> random.nextInt(3) > 0).forEach(this::advanceSnapshots);
  }

  public void settle() {
    subjects.forEach(this::advanceSnapshots);
    subjects.forEach(this::advanceSnapshots);
  }

  private void commit() {
    Map<Integer, List<String>> state = new HashMap<>();
    tables().forEach(table -> state.put(table.id(), rig.records(table)));
    states.put(rig.log().commit(), state);
  }

  private void advanceSnapshots(Subject subject) {
    for (long part : List.copyOf(subject.wanted)) {
      HandTable.Copy copy = subject.copies.remove(part);
      if (copy == null) {
        subject.copies.put(part, subject.table.copy(part));
      } else {
        subject.table.finish(copy);
        subject.wanted.remove(part);
        commit();
      }
    }
  }

  private void change(Subject subject) {
    HandTable table = subject.table;
    List<@Nullable Object> fresh = new ArrayList<>();
    fresh.add(random.nextInt(KEYS));
    for (Column column : table.shape().columns().subList(1, table.shape().columns().size())) {
      fresh.add(column.sourceName() == null ? pick(subject.parts) : value(column.type()));
    }
    int fixed = subject.fixedColumns();
    List<List<@Nullable Object>> rows = table.rows();
    boolean keyed = !table.shape().key().isEmpty();
    List<@Nullable Object> holder =
        rows.stream()
            .filter(row -> keyed && row.subList(0, fixed).equals(fresh.subList(0, fixed)))
            .findFirst()
            .orElse(null);
    int choice = random.nextInt(5);
    if (choice == 0 && !rows.isEmpty()) {
      table.delete(pick(rows).toArray());
    } else if (holder != null) {
      for (int i = fixed; i < fresh.size(); i++) {
        if (!table.shape().wholeRows() && random.nextBoolean()) {
          fresh.set(i, HandTable.UNCHANGED);
        }
      }
      table.update(holder, fresh.toArray());
    } else if (choice == 1 && !rows.isEmpty()) {
      table.update(pick(rows), fresh.toArray());
    } else {
      table.insert(fresh.toArray());
    }
  }

  private void alter(Subject subject) {
    HandTable table = subject.table;
    int spare = table.shape().columns().size() - subject.fixedColumns();
    int index = subject.fixedColumns() + random.nextInt(Math.max(1, spare));
    long part = pick(subject.parts);
    int choice = random.nextInt(11);
    if (choice < 5) {
      // A copy has the columns of its time, so it must be taken again.
      subject.copies.clear();
    }
    switch (spare == 0 ? 0 : choice) {
      case 0 -> {
        subject.copies.clear();
        table.addColumn("c_" + ++names, "int", value(ValueType.of(ValueType.Kind.INT)));
      }
      case 1 -> table.dropColumn(index);
      case 2 -> table.renameColumn(index, "c_" + ++names);
      case 3 -> widen(table, index);
      case 4 -> {
        table.rewriteColumn(index, "string", value -> "r" + value);
        subject.parts.forEach(each -> want(subject, each, true));
      }
      case 5 -> table.rename(random.nextBoolean() ? HandLog.SCHEMA : "other", "t_" + ++names);
      case 6 -> {
        table.truncate(part);
        forget(subject, part);
      }
      case 7 -> want(subject, part, false);
      case 8 -> changeKey(subject);
      default -> changeParts(subject, part);
    }
  }

  private static void widen(HandTable table, int index) {
    ValueType type = table.shape().columns().get(index).type();
    if (type.kind() != ValueType.Kind.DECIMAL) {
      table.widenColumn(index, type.kind() == ValueType.Kind.STRING ? "string" : "long");
    } else if (type.scale() < 20) {
      table.rescale(index, "decimal(38,20)");
    } else {
      table.widenToText(index, String::valueOf);
    }
  }

  private void changeKey(Subject subject) {
    HandTable table = subject.table;
    int fixed = subject.fixedColumns();
    long distinct = table.rows().stream().map(row -> row.subList(0, fixed)).distinct().count();
    if (table.shape().key().isEmpty() && distinct == table.rows().size()) {
      table.setKey(true, IntStream.range(0, fixed).boxed().toArray(Integer[]::new));
    } else if (table.shape().wholeRows()) {
      table.setKey(true);
    }
  }

  private void changeParts(Subject subject, long part) {
    if (subject.fixedColumns() == 1) {
      change(subject);
    } else if (subject.parts.size() > 1 && random.nextBoolean()) {
      subject.table.removePart(part);
      subject.parts.remove(part);
      forget(subject, part);
    } else {
      addPart(subject);
    }
  }

  private void addPart(Subject subject) {
    long part = ++names;
    subject.parts.add(part);
    if (random.nextBoolean()) {
      subject.table.addPart(part);
    } else {
      want(subject, part, true);
    }
  }

  private static void want(Subject subject, long part, boolean invalid) {
    subject.table.wantSnapshot(part, invalid);
    subject.wanted.add(part);
    subject.copies.remove(part);
  }

  private static void forget(Subject subject, long part) {
    subject.wanted.remove(part);
    subject.copies.remove(part);
  }

  private @Nullable Object value(ValueType type) {
    int number = random.nextInt(3);
    if (number == 0) {
      return null;
    }
    return type.kind() == ValueType.Kind.STRING ? "v" + number : (Object) number;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
