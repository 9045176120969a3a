package io.icemirror.e2e.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.storage.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The latest figures of each scenario, as kept in {@code results.json}.
 *
 * @param scenarios in the order of {@link Scenario}
 */
record Results(int version, List<Measured> scenarios) {
  static final int VERSION = 1;
  static final Results NONE = new Results(VERSION, List.of());

  /** One scenario's medians, and what they were measured on. */
  record Measured(
      Scenario scenario, double scale, int runs, String machine, List<Figure> figures) {}

  static Results read(Path file) throws IOException {
    if (!Files.exists(file)) {
      return NONE;
    }
    JsonNode stored = Json.read(Files.readString(file), JsonNode.class);
    if (stored.path("version").asInt() > VERSION) {
      throw new IllegalStateException(
          file + " is of a newer format. Remove it, or choose another folder with --out.");
    }
    return Json.read(stored, Results.class);
  }

  void write(Path file) throws IOException {
    Files.writeString(file, Json.tree(this).toPrettyString() + "\n");
  }

  /** Returns these results with a scenario's earlier figures replaced. */
  Results with(Measured measured) {
    Map<Scenario, Measured> latest = new TreeMap<>();
    scenarios.forEach(each -> latest.put(each.scenario(), each));
    latest.put(measured.scenario(), measured);
    return new Results(VERSION, List.copyOf(latest.values()));
  }
}
