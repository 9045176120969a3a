package io.icemirror.e2e.bench;

import java.util.ArrayList;
import java.util.List;

/** Measures how fast a backlog of changes gets into the log. */
final class Backlogs {
  private Backlogs() {}

  static List<Figure> capture(Rig rig, int atFullScale, int perTransaction, double goal)
      throws Exception {
    int changes = rig.rows(atFullScale);
    Workload.createAccounts(rig, Workload.ACCOUNTS, changes);
    Yardsticks.publish(rig);
    double received;
    Subject.Span ours;
    try (Subject mirror = new Subject(rig, Subject.Settings.of(Workload.ACCOUNTS))) {
      mirror.startAndWait();
      mirror.stop();
      Yardsticks.createSlots(rig);
      Workload.change(rig, 1, changes, 1, perTransaction);
      rig.flush();
      received = Yardsticks.receive(rig);
      ours = mirror.capture(Workload.logRows(changes));
      mirror.catchUp();
      mirror.stop();
      mirror.verify(Workload.accountSums(Workload.ACCOUNTS));
    }
    long upserts = Math.round(changes * Workload.UPSERTS_A_CHANGE);
    double baseline = Yardsticks.baseline(rig, "stream", upserts) / Workload.UPSERTS_A_CHANGE;
    double rate = changes / ours.seconds();
    List<Figure> figures =
        new ArrayList<>(
            List.of(
                Figure.of("changes", changes),
                Figure.of("icemirror: changes" + Chart.RATE, rate),
                Figure.of("pg_recvlogical: changes" + Chart.RATE, changes / received),
                Figure.of("times pg_recvlogical", received / ours.seconds()).goalAtLeast(goal),
                Figure.of("stock connector: changes" + Chart.RATE, baseline),
                Figure.of("times the stock connector", rate / baseline).goalAtLeast(2.5)));
    figures.addAll(ours.cpuFigures(changes, "changes"));
    return figures;
  }
}
