package io.icemirror.core.log;

import io.icemirror.core.model.Finding;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.storage.IcebergCatalogs;
import io.icemirror.core.storage.Layout;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.core.storage.Store;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;

/** The storage part of {@code check}. */
final class StorageCheck {
  private static final String SUBJECT = "log";

  private StorageCheck() {}

  static List<Finding> run(String mirror, LogConfig config) {
    try {
      Optional<Long> position =
          Lake.find(mirror, config)
              .map(
                  found -> {
                    try (found) {
                      return found.metaLog().refresh().position();
                    }
                  });
      probe(config, position.isEmpty());
      return List.of(
          Finding.ok(
              SUBJECT,
              config.location()
                  + position
                      .map(" is writable, and its meta log ends at entry %d"::formatted)
                      .orElse(" is writable, and the first run makes the log there")));
    } catch (MirrorException e) {
      return List.of(Finding.problem(SUBJECT, MirrorException.describe(e)));
    }
  }

  private static void probe(LogConfig config, boolean withCatalog) {
    IcebergCatalogs catalogs = new IcebergCatalogs(config);
    Store store = catalogs.openStore();
    try {
      if (catalogs.local()) {
        // The folder may not exist yet, and must not be made.
        Path folder = Path.of(store.root());
        while (!Files.exists(folder)) {
          folder = Objects.requireNonNull(folder.getParent());
        }
        Path probe = Files.createTempFile(folder, "icemirror", Layout.TEMPORARY);
        try {
          Files.write(probe, new byte[1]);
        } finally {
          Files.delete(probe);
        }
      } else {
        String probe = Layout.STATUS + "/" + Layout.randomName() + Layout.TEMPORARY;
        store.write(probe, true);
        store.list(Layout.STATUS);
        store.delete(probe);
      }
      if (withCatalog && !catalogs.embedded()) {
        Catalog catalog = catalogs.open(store, false);
        if (catalog instanceof Closeable closeable) {
          closeable.close();
        }
      }
    } catch (IOException | RuntimeException e) {
      throw store.failure("write", e);
    } finally {
      store.io().close();
    }
  }
}
