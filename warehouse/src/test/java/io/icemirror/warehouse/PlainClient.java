package io.icemirror.warehouse;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;

/** Another process with only DuckDB's driver. It prints a query's answer, then holds the file. */
final class PlainClient implements AutoCloseable {
  private final Process process;
  private final String answer;

  PlainClient(Path database, String query) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                PlainClient.class.getName(),
                database.toString(),
                query)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    BufferedReader output = process.inputReader();
    answer = output.readLine();
  }

  String answer() {
    return answer;
  }

  public static void main(String[] arguments) throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:" + arguments[0]);
        ResultSet result = connection.createStatement().executeQuery(arguments[1])) {
      result.next();
      System.out.println(result.getString(1));
      System.in.readAllBytes();
    }
  }

  @Override
  public void close() throws IOException, InterruptedException {
    process.getOutputStream().close();
    process.waitFor();
  }
}
