package io.icemirror.core.runtime;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.MirrorException.Kind;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A configured text whose {@code ${VAR}} and {@code ${file:PATH}} references are resolved at each
 * use, so that their values can rotate and stay out of the job graph.
 *
 * @param directory the folder that relative paths start from
 */
public record Secret(String template, String directory) implements Serializable {
  private static final Pattern REFERENCE = Pattern.compile("\\$(\\$?)\\{([^}]*)}");

  /** Returns a secret that resolves to exactly this text. */
  public static Secret literal(String text) {
    return new Secret(REFERENCE.matcher(text).replaceAll("\\$$0"), ".");
  }

  public String resolve() {
    return resolve(UnaryOperator.identity());
  }

  /** Resolves the references, passing each value through {@code escape}. "$${x}" is "${x}". */
  public String resolve(UnaryOperator<String> escape) {
    return REFERENCE
        .matcher(template)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    match.group(1).isEmpty()
                        ? escape.apply(valueOf(match.group(2)))
                        : match.group().substring(1)));
  }

  private String valueOf(String reference) {
    if (reference.startsWith("file:")) {
      Path file = Path.of(directory).resolve(reference.substring("file:".length()));
      try {
        return Files.readString(file).replaceFirst("^\\uFEFF", "").replaceFirst("[\\r\\n]+\\z", "");
      } catch (IOException e) {
        throw new MirrorException(
            Kind.NEEDS_ACTION,
            "Cannot read %s, which the configuration refers to. Create it as UTF-8 text that this user may read."
                .formatted(file),
            e);
      }
    }
    String value = System.getenv(reference);
    if (value == null) {
      throw new MirrorException(
          Kind.NEEDS_ACTION,
          "The environment variable %s, which the configuration refers to, is not set. Set it where the job and the commands run."
              .formatted(reference));
    }
    return value;
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
