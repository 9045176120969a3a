package io.icemirror.files.plan;

import io.icemirror.core.model.MirrorException;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.StagedFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides which records a merge keeps: the recent ones, and those that keep a file from loading
 * again.
 */
final class HistoryRetention implements Predicate<LoadRecord> {
  private final Definitions definitions;
  private final Function<Pipe, List<StagedFile>> lister;
  private final long now;
  private final Map<String, Predicate<StagedFile>> present = new HashMap<>();

  HistoryRetention(Definitions definitions, Function<Pipe, List<StagedFile>> lister, long now) {
    this.definitions = definitions;
    this.lister = lister;
    this.now = now;
  }

  @Override
  public boolean test(LoadRecord record) {
    return now - record.time() <= LoadRecord.REMEMBERED.toMillis()
        || present.computeIfAbsent(record.pipe(), this::filesOf).test(record.file());
  }

  private Predicate<StagedFile> filesOf(String id) {
    try {
      return definitions.pipes().stream()
              .filter(pipe -> pipe.id().equals(id))
              .flatMap(pipe -> lister.apply(pipe).stream())
              .collect(Collectors.toSet())
          ::contains;
    } catch (MirrorException e) {
      return file -> true;
    }
  }
}
