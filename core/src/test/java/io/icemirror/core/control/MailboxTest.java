package io.icemirror.core.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.icemirror.core.log.Scene;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MailboxTest {
  @TempDir Path folder;

  @Test
  void oddFilesAmongTheRequestsAreSetAsideByTheJobAlone() throws IOException {
    String mark = "{\"format\":%d,\"content\":{\"kind\":\"mark\"}}";
    Map<String, String> odd =
        Map.of(
            "empty.json", "",
            "cut.json", "{\"format\":1,",
            "null.json", "null",
            "bare.json", "{\"format\":1}",
            "kind.json", "{\"format\":1,\"content\":{\"kind\":\"later\"}}",
            "fields.json", "{\"format\":1,\"content\":{\"kind\":\"resnapshot\"}}",
            "newer.json", mark.formatted(2),
            "backup.json~", mark.formatted(1),
            "folder.json/inner.json", mark.formatted(1),
            "huge.json", mark.formatted(1) + " ".repeat(17 << 20));
    try (Scene scene = new Scene(folder)) {
      Requests requests = scene.lake.requests();
      Requests.Pending sound =
          new Requests.Pending(requests.submit(new Request.Mark()), new Request.Mark());
      for (Map.Entry<String, String> file : odd.entrySet()) {
        Path path = folder.resolve("requests/" + file.getKey());
        Files.createDirectories(path.getParent());
        Files.writeString(path, file.getValue());
      }
      assertThat(requests.pending()).containsExactly(sound);
      assertThat(folder.resolve("set-aside")).doesNotExist();

      assertThat(requests.receive()).containsExactly(sound);
      assertThat(scene.lake.store().list("requests")).hasSize(1);
      for (String name : odd.keySet()) {
        assertThat(folder.resolve("set-aside/requests/" + name)).isRegularFile();
        assertThat(scene.lake.notices().current()).anyMatch(text -> text.contains(name));
      }
    }
  }

  @Test
  void aDamagedStatusFileCountsAsNoneButFreesNoGarbage() throws IOException {
    try (Scene scene = new Scene(folder)) {
      scene.create(1, Scene.shape("orders"));
      scene.insertEach(1, 16);
      scene.appliedAll();
      scene.housekeep();
      scene.publishAndRelease();
      for (String name : new String[] {"apply", "suspended"}) {
        Files.writeString(folder.resolve("status/" + name + ".json"), "{");
      }
      assertThat(scene.lake.status().read(ApplyStatus.PART, ApplyStatus.class)).isEmpty();
      assertThat(scene.lake.requests().suspended()).isFalse();
      scene.lake.requests().receive();
      assertThat(scene.lake.notices().current()).singleElement().asString().contains("suspended");
      scene.housekeep();
      assertThat(scene.state().garbage()).hasSize(16);

      scene.appliedAll();
      scene.housekeep();
      assertThat(scene.state().garbage()).isEmpty();
    }
  }
}
