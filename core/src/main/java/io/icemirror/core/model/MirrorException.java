package io.icemirror.core.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user: the object, the cause and the remedy. */
public class MirrorException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What a caller should do about the failure. */
  public enum Kind {
    /** It may pass by itself, as an unreachable server does. */
    PASSING,
    /** Someone must change a setting or a privilege. A running job retries; a command fails. */
    NEEDS_ACTION,
    /** The configuration or the command line is malformed. */
    USAGE,
    /** Going on would harm another mirror or a successor. A running job ends. */
    FATAL
  }

  private final Kind kind;

  public MirrorException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public MirrorException(Kind kind, String message) {
    this(kind, message, null);
  }

  public Kind kind() {
    return kind;
  }

  /** Returns the first of these in a chain of causes. */
  public static Optional<MirrorException> in(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof MirrorException found) {
        return Optional.of(found);
      }
    }
    return Optional.empty();
  }

  public static boolean isFatal(Throwable failure) {
    return in(failure).filter(found -> found.kind == Kind.FATAL).isPresent();
  }

  /** Returns what to tell a user about any failure, without a stack trace. */
  public static String describe(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return in(failure).map(Throwable::getMessage).orElse(root.toString());
  }
}
