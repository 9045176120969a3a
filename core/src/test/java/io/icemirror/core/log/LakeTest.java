package io.icemirror.core.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icemirror.core.control.ApplyStatus;
import io.icemirror.core.control.Request;
import io.icemirror.core.control.Requests;
import io.icemirror.core.model.Entry;
import io.icemirror.core.model.Finding;
import io.icemirror.core.model.LogState;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.Operation;
import io.icemirror.core.storage.Layout;
import io.icemirror.core.storage.LocalFileIO;
import io.icemirror.core.storage.LogConfig;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LakeTest {
  @TempDir Path folder;

  private static void assertRefused(
      ThrowingCallable call, MirrorException.Kind kind, String... words) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(MirrorException.class, e -> assertThat(e.kind()).isEqualTo(kind))
        .hasMessageContainingAll(words);
  }

  @Test
  void findAndCheckMakeNothing() {
    LogConfig config = Scene.config(folder.resolve("not/yet"));

    assertThat(Lake.find("shop", config)).isEmpty();
    assertThat(Lake.check("shop", config))
        .extracting(Finding::level)
        .containsExactly(Finding.Level.OK);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aLocationThatCannotBeWrittenIsNamed() throws IOException {
    LogConfig config = Scene.config(Files.createFile(folder.resolve("file")).resolve("lake"));

    assertThat(Lake.check("shop", config))
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.level()).isEqualTo(Finding.Level.PROBLEM);
              assertThat(finding.message()).contains(config.location(), "log.location");
            });
    assertRefused(
        () -> Lake.create("shop", config), MirrorException.Kind.PASSING, config.location());
  }

  @Test
  void anotherMirrorsLogIsRefusedByName() {
    LogConfig config = Scene.config(folder);
    Lake.create("shop", config).close();

    assertRefused(() -> Lake.create("bank", config), MirrorException.Kind.FATAL, "shop", "bank");
    assertRefused(() -> Lake.find("bank", config), MirrorException.Kind.FATAL, "shop", "bank");
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    LogConfig config = Scene.config(folder);
    try (Lake lake = Lake.create("shop", config)) {
      lake.load(lake.metaLogName())
          .orElseThrow()
          .updateProperties()
          .set(IcebergCommits.FORMAT, "3")
          .commit();
    }
    assertRefused(() -> Lake.find("shop", config), MirrorException.Kind.FATAL, "meta has format 3");

    Files.writeString(folder.resolve(Layout.LABEL), "{\"format\":2}");
    assertRefused(() -> Lake.find("shop", config), MirrorException.Kind.FATAL, "json has format 2");
  }

  @Test
  void anOlderFormatIsRaisedByTheFirstAppendAndNoSooner() {
    LogConfig config = Scene.config(folder);
    try (Lake lake = Lake.create("shop", config)) {
      metaTable(lake).updateProperties().set(IcebergCommits.FORMAT, "1").commit();
    }
    try (Lake lake = Lake.create("shop", config)) {
      LogState state = lake.metaLog().refresh();
      assertThat(metaTable(lake).properties()).containsEntry(IcebergCommits.FORMAT, "1");
      lake.metaLog().append(state, List.of(state.next(System.currentTimeMillis(), List.of())));
      assertThat(metaTable(lake).properties()).containsEntry(IcebergCommits.FORMAT, "2");
    }
  }

  private static BaseTable metaTable(Lake lake) {
    return lake.load(lake.metaLogName()).orElseThrow();
  }

  @Test
  void aLostCatalogIsNotTakenForANewLog() throws IOException {
    LogConfig config = Scene.config(folder);
    Lake.create("shop", config).close();
    Files.delete(folder.resolve(Layout.CATALOG));

    assertRefused(
        () -> Lake.create("shop", config),
        MirrorException.Kind.NEEDS_ACTION,
        "Restore the catalog");
  }

  @Test
  void catalogsThatCannotFenceOrBeSharedAreRefused() {
    assertRefused(
        () -> Lake.create("shop", Scene.config(folder.toString(), Map.of("type", "hadoop"))),
        MirrorException.Kind.USAGE,
        "Hadoop catalog");
    assertRefused(
        () -> Lake.create("shop", Scene.config("s3://bucket/lake", Map.of())),
        MirrorException.Kind.USAGE,
        "log.catalog.uri");
  }

  @Test
  void requestsAndStatusReachAnotherProcessWhateverThePathHolds() {
    LogConfig config = Scene.config(folder.resolve("a b?#%20'"));
    try (Lake job = Lake.create("shop", config);
        Lake command = Lake.find("shop", config).orElseThrow()) {
      Request request = new Request.Resnapshot(List.of(3), "asked");
      String id = command.requests().submit(request);
      command.requests().setSuspended(true);
      assertThat(job.requests().pending()).containsExactly(new Requests.Pending(id, request));
      assertThat(job.requests().suspended()).isTrue();
      assertThat(command.requests().isPending(id)).isTrue();
      job.requests().acknowledge(id);
      assertThat(command.requests().isPending(id)).isFalse();

      ApplyStatus status =
          new ApplyStatus(1, 2, 3, 4, 5, 6, true, Map.of(8, "stale"), Map.of(8, 7L), null);
      assertThat(command.status().read(ApplyStatus.PART, ApplyStatus.class)).isEmpty();
      job.status().write(ApplyStatus.PART, status);
      assertThat(command.status().read(ApplyStatus.PART, ApplyStatus.class)).contains(status);
    }
  }

  @Test
  void aCopiedLogWorksInItsNewPlaceAndLeavesTheOriginalAlone() throws IOException {
    Path original = folder.resolve("original");
    try (Scene scene = new Scene(original)) {
      scene.create(1, Scene.shape("orders"));
      scene.insert(1, 1);
      scene.publisher.publish(scene.state());
    }
    List<Path> files = walk(original);
    Path copy = folder.resolve("copy");
    for (Path file : files) {
      Files.copy(file, copy.resolve(original.relativize(file)));
    }

    try (Lake found = Lake.find(Scene.MIRROR, Scene.config(copy)).orElseThrow()) {
      assertThat(found.metaLog().refresh().position()).isEqualTo(3);
    }
    try (Scene scene = new Scene(copy)) {
      for (int i = 0; i < 40; i++) {
        scene.append();
      }
      scene.insert(1, 2);
      scene.publisher.publish(scene.state());
      assertThat(walk(original)).isEqualTo(files);
      new LocalFileIO().deletePrefix(original.toString());
      assertThat(scene.ids(1)).containsExactlyInAnyOrder(1L, 2L);
      List<Entry> entries = new ArrayList<>();
      scene.lake.metaLog().read(0, entries::add);
      assertThat(entries).hasSize(45);
    }
  }

  private static List<Path> walk(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.sorted().toList();
    }
  }

  @Test
  void twoClassLoadersOfOneJvmLoseNoAppend() throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try (URLClassLoader other =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      List<Callable<Object>> jobs = new ArrayList<>();
      for (ClassLoader loader : List.of(getClass().getClassLoader(), other)) {
        jobs.add(
            () -> {
              Thread.currentThread().setContextClassLoader(loader);
              return loader
                  .loadClass(Job.class.getName())
                  .getMethod("run", Path.class)
                  .invoke(null, folder);
            });
      }
      for (Future<Object> job : threads.invokeAll(jobs)) {
        job.get();
      }
    } finally {
      threads.shutdownNow();
    }
    try (Lake lake = Lake.find("shop", Scene.config(folder)).orElseThrow()) {
      assertThat(lake.metaLog().refresh().markers()).hasSize(2 * Job.APPENDS);
    }
  }

  /** Makes the log and appends to it, against a rival. */
  public static final class Job {
    static final int APPENDS = 10;

    public static void run(Path folder) {
      try (Lake lake = Lake.create("shop", Scene.config(folder))) {
        int done = 0;
        while (done < APPENDS) {
          LogState state = lake.metaLog().refresh();
          try {
            Operation marker = new Operation.Marked(UUID.randomUUID().toString(), false);
            lake.metaLog()
                .append(state, List.of(state.next(System.currentTimeMillis(), List.of(marker))));
            done++;
          } catch (LogMovedException e) {
            Thread.yield();
          }
        }
      }
    }
  }
}
