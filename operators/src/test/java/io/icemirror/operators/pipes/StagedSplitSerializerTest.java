package io.icemirror.operators.pipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.files.stage.StagedSplit;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StagedSplitSerializerTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"a.csv", "day=1/it's 100% new?#.csv ", "c:\\b\\a:b.csv", "a//b", "né\n😀"})
  void aSplitKeepsItsPathExactly(String path) throws IOException {
    StagedSplitSerializer serializer = new StagedSplitSerializer();
    for (String url : List.of("file:///in box/", "s3://a_bucket/", "/")) {
      StagedSplit sent = StagedSplit.askedFor(url, path, 7, 3);
      StagedSplit read =
          serializer.deserialize(serializer.getVersion(), serializer.serialize(sent));
      assertThat(List.of(read.stagePath(), read.received(), read.named(), read.retried()))
          .isEqualTo(List.of(path, 7L, true, 3L));
    }
  }
}
