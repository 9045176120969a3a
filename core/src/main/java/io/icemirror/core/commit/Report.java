package io.icemirror.core.commit;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonSubTypes.Type;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.icemirror.core.model.LogFile;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.Json;
import java.util.List;

/** What an operator tells the committer. Every file named is durable. Reports are never stored. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @Type(value = Report.Written.class, name = "written"),
  @Type(value = Report.Copied.class, name = "copied")
})
public sealed interface Report {
  /** Returns the epoch under which the work was done. */
  long epoch();

  /** These files hold the rows of these blocks, which are of one segment and in order. */
  record Written(long epoch, List<BlockHeader> blocks, List<Operation> files) implements Report {}

  /**
   * One of the ranges that make up a part's snapshot.
   *
   * @param fields the fields that its files hold
   * @param heardBy the LSN by which the stream has made room for its values, if that is later than
   *     {@code lsn}
   */
  record Copied(
      long epoch,
      int table,
      long part,
      long wantedAt,
      long lsn,
      List<Integer> fields,
      int range,
      int ranges,
      List<LogFile> files,
      long heardBy)
      implements Report {}

  default byte[] toBytes() {
    return Json.bytes(this);
  }

  static Report of(byte[] bytes) {
    return Json.read(bytes, Report.class);
  }
}
