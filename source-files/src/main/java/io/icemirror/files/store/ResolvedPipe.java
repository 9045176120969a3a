package io.icemirror.files.store;

import io.icemirror.core.model.MirrorException;
import io.icemirror.files.grammar.CopyParser;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.model.Copy;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.FileFormat;
import io.icemirror.files.model.FormatChoice;
import io.icemirror.files.model.Pipe;
import io.icemirror.files.model.PipeStatus;
import io.icemirror.files.model.Refusal;
import io.icemirror.files.model.Stage;
import io.icemirror.files.stage.FileSelection;
import java.util.Optional;

/** A pipe with its statement read, and its stage and format looked up. */
public record ResolvedPipe(Pipe pipe, Copy copy, String url, FileFormat format) {
  /** Why a pipe cannot run. */
  public record Halt(PipeStatus.State state, String error) {}

  /** Reads a stored pipe's COPY statement, which needs neither its stage nor its format. */
  public static Copy copyOf(Pipe pipe, Names names) {
    return CopyParser.parse(pipe.definition(), names);
  }

  /** Fails with a {@link Refusal} if the stage or the format is missing. */
  public static ResolvedPipe of(Pipe pipe, Definitions definitions, Names names) {
    Copy copy = copyOf(pipe, names);
    Stage stage = definitions.requireStage(copy.stage());
    return new ResolvedPipe(
        pipe,
        copy,
        stage.url(),
        definitions.resolve(copy.format() == null ? stage.format() : copy.format()));
  }

  /** Returns what in the definitions alone keeps a pipe from running. */
  public static Optional<Halt> halt(Pipe pipe, Definitions definitions, Names names) {
    try {
      of(pipe, definitions, names);
      return Optional.empty();
    } catch (Refusal e) {
      Copy copy = copyOf(pipe, names);
      Stage stage = definitions.stage(copy.stage()).orElse(null);
      FormatChoice choice = stage == null || copy.format() != null ? copy.format() : stage.format();
      boolean formatDropped =
          choice != null && choice.name() != null && definitions.format(choice.name()).isEmpty();
      return Optional.of(
          new Halt(
              stage == null
                  ? PipeStatus.State.STOPPED_STAGE_DROPPED
                  : formatDropped
                      ? PipeStatus.State.STOPPED_FILE_FORMAT_DROPPED
                      : PipeStatus.State.STALLED_COMPILATION_ERROR,
              MirrorException.describe(e)));
    }
  }

  public FileSelection selection() {
    return new FileSelection(copy.prefix(), copy.pattern());
  }
}
