package io.icemirror.core.control;

import java.util.List;
import java.util.Map;

/**
 * What the job's last scheduled verification found. Tables are named as in the source.
 *
 * @param time when it ended, in milliseconds since 1970
 * @param equal how many tables were equal at the first look
 * @param different the tables that were not
 * @param repairing whether their new snapshots have yet to be compared
 * @param repaired those of them that were equal after a new snapshot
 * @param notCompared why each of the other tables could not be compared
 * @param repairs how many tables all verifications so far have repaired
 */
public record VerifyStatus(
    long time,
    int equal,
    List<String> different,
    boolean repairing,
    List<String> repaired,
    Map<String, String> notCompared,
    long repairs) {
  public static final String PART = "verify";
}
