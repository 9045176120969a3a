package io.icemirror.core.commit;

import io.icemirror.core.model.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** Puts the writers' reports back in stream order; see the package's description. */
final class BlockAssembler {
  /** The contents of one entry. */
  record Step(long endLsn, long commitTime, List<Operation> operations) {}

  private final NavigableMap<Long, BlockHeader> blocks = new TreeMap<>();

  /** By the number of their first block. */
  private final Map<Long, Report.Written> reports = new HashMap<>();

  private long taken;

  void add(Report.Written report) {
    for (BlockHeader block : report.blocks()) {
      if (block.number() <= taken || blocks.put(block.number(), block) != null) {
        throw new IllegalStateException("Block %d was written twice".formatted(block.number()));
      }
    }
    reports.put(report.blocks().get(0).number(), report);
  }

  /** Removes and returns all that can be logged now. */
  List<Step> take() {
    long end = lastCommittable();
    List<Step> steps = new ArrayList<>();
    List<Operation> operations = new ArrayList<>();
    List<Operation> files = new ArrayList<>();
    while (taken < end) {
      BlockHeader block = Objects.requireNonNull(blocks.remove(++taken));
      Report.Written report = reports.remove(taken);
      operations.addAll(block.operations());
      files.addAll(report == null ? List.of() : report.files());
      if (taken == end
          || Objects.requireNonNull(blocks.get(taken + 1)).segment() != block.segment()) {
        operations.addAll(files);
        files.clear();
        // Ending the entry here lets the target stop just before a transaction that alters a table.
        if (block.whole()) {
          steps.add(new Step(block.endLsn(), block.commitTime(), List.copyOf(operations)));
          operations.clear();
        }
      }
    }
    return steps;
  }

  /** Returns whether something that can be logged now {@link BlockHeader#isUrgent}. */
  boolean isUrgent() {
    return blocks.headMap(lastCommittable(), true).values().stream()
        .anyMatch(BlockHeader::isUrgent);
  }

  /** Returns the end LSN of what can be logged now; 0 if there is nothing. */
  long reach() {
    BlockHeader last = blocks.get(lastCommittable());
    return last == null ? 0 : last.endLsn();
  }

  private long lastCommittable() {
    long end = taken;
    long filesReach = taken;
    for (long number = taken + 1; ; number++) {
      BlockHeader block = blocks.get(number);
      if (block == null) {
        return end;
      }
      Report.Written report = reports.get(number);
      if (report != null) {
        filesReach = Math.max(filesReach, report.blocks().get(report.blocks().size() - 1).number());
      }
      if (block.whole() && filesReach <= number) {
        end = number;
      }
    }
  }
}
