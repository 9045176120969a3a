package io.icemirror.files.commit;

import io.icemirror.core.log.Lake;
import io.icemirror.core.model.MirrorException;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.LoadRecord;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.model.StagedFile;
import io.icemirror.files.stage.StageFiles;
import io.icemirror.files.store.ResolvedPipe;
import io.icemirror.files.store.StagedFileSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which records a merge keeps: the recent ones, and those that keep a file from loading
 * again.
 */
final class HistoryRetention implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryRetention.class);

  private final Lake lake;
  private final PipesConfig config;
  private final Names names;
  private final Definitions definitions;
  private final long now;
  private final Map<String, Predicate<StagedFile>> presentByPipe = new HashMap<>();
  private final List<StagedFileSet> listings = new ArrayList<>();

  HistoryRetention(Lake lake, PipesConfig config, Names names, Definitions definitions, long now) {
    this.lake = lake;
    this.config = config;
    this.names = names;
    this.definitions = definitions;
    this.now = now;
  }

  boolean keeps(LoadRecord record) {
    return !record.lapsedBy(now)
        || presentByPipe.computeIfAbsent(record.pipe(), this::list).test(record.file());
  }

  @Override
  public void close() {
    listings.forEach(StagedFileSet::close);
  }

  private Predicate<StagedFile> list(String id) {
    StagedFileSet present = new StagedFileSet();
    listings.add(present);
    try {
      for (Pipe pipe : definitions.pipes()) {
        if (pipe.id().equals(id)) {
          ResolvedPipe resolved = ResolvedPipe.of(pipe, definitions, names);
          try (StageFiles stage =
              StageFiles.of(resolved.url(), config, lake.config(), lake.clock())) {
            stage.walk(resolved.copy().prefix(), present::add);
          }
        }
      }
      return present::contains;
    } catch (MirrorException e) {
      LOG.debug("Keeping all records of the pipe {}, whose stage cannot be listed", id, e);
      return file -> true;
    }
  }
}
