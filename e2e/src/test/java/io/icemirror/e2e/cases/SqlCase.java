package io.icemirror.e2e.cases;

import io.icemirror.core.model.TableName;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One file of {@code resources/cases}: what runs before the snapshot, and what during the stream.
 * Its schemas {@code app}, {@code app_2} and so on are renamed, so that many cases share one job.
 */
record SqlCase(String name, String schema, String header, String before, String during) {
  private static final Pattern DDL = Pattern.compile("(?i)\\b(alter|create|drop)\\b");
  private static final Pattern SINCE = Pattern.compile("-- since: (\\d+)");
  private static final Pattern UNTIL = Pattern.compile("-- until: (\\d+)");

  /** Returns the cases that this version can run, of those whose names match. */
  static List<SqlCase> matching(String pattern, int postgresVersion) {
    try (Stream<Path> files = Files.list(Path.of(SqlCase.class.getResource("/cases").toURI()))) {
      List<SqlCase> cases = new ArrayList<>();
      for (Path file : files.sorted().toList()) {
        String name = file.getFileName().toString().replace(".sql", "");
        String schema = name.replace('-', '_');
        String[] parts =
            Files.readString(file)
                .replaceAll("\\bapp(?=_2\\b|_outside\\b|_staging\\b|\\b)", schema)
                .split("(?m)^-- (before|during)$");
        Matcher since = SINCE.matcher(parts[0]);
        Matcher until = UNTIL.matcher(parts[0]);
        if (name.matches(pattern)
            && (!since.find() || Integer.parseInt(since.group(1)) <= postgresVersion)
            && (!until.find() || Integer.parseInt(until.group(1)) >= postgresVersion)) {
          cases.add(new SqlCase(name, schema, parts[0], parts[1], parts[2]));
        }
      }
      return cases;
    } catch (IOException | URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the schemas that are mirrored. */
  List<String> schemas() {
    return List.of(schema, schema + "_2");
  }

  boolean owns(TableName table) {
    return schemas().contains(table.schema());
  }

  /** Returns whether a column widens, which costs a snapshot where the target cannot spell it. */
  boolean widens() {
    return header.contains("-- widens: yes");
  }

  private boolean changesSchemas() {
    return header.contains("-- kind: partitions") || DDL.matcher(during).find();
  }

  /** Returns whether the stream alone must do, with no new snapshot. */
  boolean streamedOnly() {
    return header.contains("-- resnapshot: no") || !changesSchemas();
  }
}
