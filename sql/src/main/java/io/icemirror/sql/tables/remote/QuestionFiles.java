package io.icemirror.sql.tables.remote;

import io.icemirror.core.runtime.Signal;
import io.icemirror.core.storage.Layout;

/** The names of one run's questions and answers. Another run's server leaves them alone. */
record QuestionFiles(String run) {
  static final String FOLDER = "questions";

  private static final String QUESTION = ".question.json";
  private static final String ANSWER = ".answer.json";

  /** Returns a path that sorts after those of earlier questions. */
  String newQuestion(long now) {
    return prefix() + now + "-" + Layout.randomName() + QUESTION;
  }

  boolean isQuestion(String path) {
    return path.startsWith(prefix()) && path.endsWith(QUESTION);
  }

  String answerTo(String question) {
    return question.substring(0, question.length() - QUESTION.length()) + ANSWER;
  }

  Signal asked() {
    return new Signal("asked " + run);
  }

  Signal answered(String question) {
    return new Signal("answered " + question);
  }

  private String prefix() {
    return FOLDER + "/" + run + "-";
  }
}
