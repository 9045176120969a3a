package io.icemirror.sql.tables.remote;

import io.icemirror.core.control.Mailbox;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Deadline;
import io.icemirror.core.runtime.Loop;
import io.icemirror.core.storage.Json;
import io.icemirror.sql.tables.TableCatalog;
import java.time.Duration;

/** Answers the calls of a run's {@link RemoteTableCatalog}s. Only a question touches the target. */
public final class TableCatalogServer implements AutoCloseable {
  /** Questions come in bursts, so the storage is polled more often for this long after one. */
  private static final Duration ALERT = Duration.ofMinutes(1);

  /** Nobody waits any more for a file of this age, whatever the storage's clock says. */
  private static final Duration ABANDONED = Duration.ofHours(1);

  /** Each listing of a bucket is paid for, so an idle server lets this many polls pass. */
  private static final int IDLE_POLLS = 5;

  private final Lake lake;
  private final QuestionFiles files;
  private final TableCatalog catalog;
  private final Mailbox<TableQuestion> questions;
  private final Loop loop;
  private final Runnable wake;
  private Deadline alert;

  /** Starts to serve. */
  public TableCatalogServer(Lake lake, String run, TableCatalog catalog) {
    this.lake = lake;
    this.files = new QuestionFiles(run);
    this.catalog = catalog;
    questions =
        new Mailbox<>(lake.store(), lake.clock(), QuestionFiles.FOLDER, TableQuestion.class);
    alert = lake.clock().after(Duration.ZERO);
    loop = new Loop("table catalog", Duration.ofSeconds(10), lake::status, this::answerAll);
    wake = loop::wake;
    files.asked().listen(wake);
    loop.start();
  }

  private Duration answerAll() {
    long abandoned = lake.clock().millis() - ABANDONED.toMillis();
    lake.store()
        .list(QuestionFiles.FOLDER)
        .forEach(
            (path, written) -> {
              if (files.isQuestion(path)) {
                questions.read(path).ifPresent(question -> answer(path, question));
              } else if (written < abandoned) {
                lake.store().delete(path);
              }
            });
    return lake.config().pollInterval().multipliedBy(alert.passed() ? IDLE_POLLS : 1);
  }

  private void answer(String path, TableQuestion question) {
    TableQuestion.Answer answer;
    try {
      Object result = question.askOf(catalog);
      answer = new TableQuestion.Answer(result == null ? null : Json.tree(result), null);
    } catch (RuntimeException e) {
      if (Thread.currentThread().isInterrupted()) {
        // The question stays for the server that takes this one's place.
        throw e;
      }
      answer = new TableQuestion.Answer(null, MirrorException.describe(e));
    }
    lake.store().write(files.answerTo(path), answer);
    files.answered(path).send();
    lake.store().delete(path);
    alert = lake.clock().after(ALERT);
  }

  @Override
  public void close() {
    files.asked().forget(wake);
    loop.close();
  }
}
