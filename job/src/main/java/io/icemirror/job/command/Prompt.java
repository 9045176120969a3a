package io.icemirror.job.command;

import io.icemirror.core.model.MirrorException;
import io.icemirror.sql.lex.SqlText;
import io.icemirror.sql.result.RowSink;
import io.icemirror.sql.session.SqlSession;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Set;

/**
 * Runs statements as they arrive on standard input, and holds no target while it waits for more.
 */
final class Prompt {
  private static final Set<String> FAREWELLS = Set.of("\\q", "quit", "quit;", "exit", "exit;");

  private final SqlSession session;
  private final RowSink results;
  private final BufferedReader in;
  private final PrintWriter err;
  private final boolean interactive;

  /** When {@code interactive}, it shows a prompt, and goes on after a statement fails. */
  Prompt(
      SqlSession session,
      RowSink results,
      BufferedReader in,
      PrintWriter err,
      boolean interactive) {
    this.session = session;
    this.results = results;
    this.in = in;
    this.err = err;
    this.interactive = interactive;
  }

  void run(String mirror) throws IOException {
    if (interactive) {
      err.println("End each statement with a semicolon. Ctrl-D leaves.");
    }
    StringBuilder pending = new StringBuilder();
    int firstLine = 1;
    for (int number = 1; ; number++) {
      String line = readLine(mirror, pending.isEmpty());
      if (line.isEmpty() || (pending.isEmpty() && FAREWELLS.contains(line.strip()))) {
        break;
      }
      pending.append(number == 1 && line.startsWith("\uFEFF") ? line.substring(1) : line);
      boolean mayEnd = line.contains(";") || line.length() == pending.length();
      if (mayEnd && session.isComplete(pending.toString())) {
        execute(new SqlText(pending.toString(), firstLine, 1));
        pending.setLength(0);
        firstLine = interactive ? 1 : number + 1;
      }
    }
    execute(new SqlText(pending.toString(), firstLine, 1));
  }

  /** Returns the line with its ending, which may be part of a string; empty at the end of input. */
  private String readLine(String mirror, boolean starting) throws IOException {
    if (interactive && !in.ready()) {
      err.print(mirror + (session.inTransaction() ? "*" : "") + (starting ? "> " : "| "));
      err.flush();
    }
    StringBuilder line = new StringBuilder();
    int c;
    do {
      // The end of a script is not "ready" either, and its last statement may still need the
      // temporary tables.
      if (!in.ready() && (interactive || (starting && line.isEmpty()))) {
        session.releaseTarget();
      }
      c = in.read();
      if (c >= 0) {
        line.append((char) c);
      }
    } while (c >= 0 && c != '\n');
    return line.toString();
  }

  private void execute(SqlText script) {
    try {
      session.executeScript(script, results);
    } catch (MirrorException e) {
      if (!interactive) {
        throw e;
      }
      err.println(e.getMessage());
    }
  }
}
