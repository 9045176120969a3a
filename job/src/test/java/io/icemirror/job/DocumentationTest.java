package io.icemirror.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual points only at things that exist. */
class DocumentationTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");
  private static final Pattern CLASS_NAME = Pattern.compile("`([A-Z][a-z]\\w*)(?:\\.\\w+)?`");

  @Test
  void everyLinkLeadsToAFileAndAHeading() throws IOException {
    List<Path> pages = new ArrayList<>(list(ROOT));
    pages.addAll(list(ROOT.resolve("docs")));
    pages.removeIf(page -> !page.toString().endsWith(".md"));
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      for (String link : find(LOCAL_LINK, page)) {
        String[] parts = link.split("#");
        Path file = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (!Files.exists(file) || (parts.length > 1 && !anchors(file).contains(parts[1]))) {
          broken.add(page.getFileName() + ": " + link);
        }
      }
    }
    assertThat(pages).contains(ROOT.resolve("docs/glossary.md"));
    assertThat(broken).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"architecture.md", "testing.md"})
  void everyClassThatAPageNamesExists(String page) throws IOException {
    Set<String> missing = new HashSet<>(find(CLASS_NAME, ROOT.resolve("docs").resolve(page)));
    assertThat(missing).isNotEmpty();
    for (Path module : list(ROOT)) {
      if (Files.isDirectory(module.resolve("src"))) {
        try (Stream<Path> files = Files.walk(module.resolve("src"))) {
          files.forEach(file -> missing.remove(file.getFileName().toString().replace(".java", "")));
        }
      }
    }
    assertThat(missing).isEmpty();
  }

  /** Returns the anchors that GitHub gives the page's headings. */
  private static List<String> anchors(Path page) throws IOException {
    return find(HEADING, page).stream()
        .map(heading -> heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", ""))
        .map(heading -> heading.replace(' ', '-'))
        .toList();
  }

  /** Returns the first group of each match outside the page's code blocks. */
  private static List<String> find(Pattern pattern, Path page) throws IOException {
    String prose = Files.readString(page).replaceAll("(?s)```.*?```", "");
    return pattern.matcher(prose).results().map(match -> match.group(1)).toList();
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
