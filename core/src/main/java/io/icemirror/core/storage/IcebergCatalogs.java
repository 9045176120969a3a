package io.icemirror.core.storage;

import io.icemirror.core.model.MirrorException;
import io.icemirror.core.model.MirrorException.Kind;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Turns the {@code log} section into Iceberg's file access and catalog. */
public final class IcebergCatalogs {
  private static final String TYPE = CatalogUtil.ICEBERG_CATALOG_TYPE;
  private static final String JDBC = CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC;
  private static final String LOCAL_IO = LocalFileIO.class.getName();
  private static final String S3_IO = "org.apache.iceberg.aws.s3.S3FileIO";
  private static final String RESOLVING_IO = "org.apache.iceberg.io.ResolvingFileIO";

  private final LogConfig config;
  private final boolean local;
  private final String root;

  public IcebergCatalogs(LogConfig config) {
    this.config = config;
    String location = config.location();
    this.local = location.startsWith("file:") || !location.matches("(?s)[a-zA-Z][\\w+.-]*://.*");
    this.root =
        local
            ? LocalFileIO.path(location).toAbsolutePath().normalize().toString()
            : location.replaceFirst("/+$", "");
  }

  public boolean local() {
    return local;
  }

  /** Returns whether the catalog is a SQLite file at the location. */
  public boolean embedded() {
    return Stream.of(TYPE, CatalogProperties.URI, CatalogProperties.CATALOG_IMPL)
        .noneMatch(config.catalog()::containsKey);
  }

  public Namespace namespace(String mirror) {
    return Namespace.of(
        settings().getOrDefault("namespace", "icemirror_" + mirror).split("\\.", -1));
  }

  public Store openStore() {
    Map<String, String> settings = settings();
    String name = Objects.requireNonNull(settings.get(CatalogProperties.FILE_IO_IMPL));
    if (name.equals(LOCAL_IO)) {
      return new Store(new LocalFileIO(), root);
    }
    FileIO io;
    try {
      io = CatalogUtil.loadFileIO(name, settings, name.equals(S3_IO) ? null : Hadoop.settings());
    } catch (IllegalArgumentException | LinkageError e) {
      throw missing(name, e);
    }
    if (!(io instanceof SupportsPrefixOperations)) {
      throw new MirrorException(
          Kind.USAGE,
          "log.catalog.io-impl names %s, which cannot list files. Choose one that implements SupportsPrefixOperations."
              .formatted(name));
    }
    return new Store(io, root);
  }

  /** Connects. Only with {@code create} does a JDBC catalog make its own tables. */
  public Catalog open(Store store, boolean create) {
    Map<String, String> settings = settings();
    String name = settings.getOrDefault("name", "icemirror");
    String type = settings.get(TYPE);
    if (JDBC.equals(type)) {
      JdbcCatalog catalog =
          new JdbcCatalog(
              ignored -> store.io(), ignored -> new CatalogConnections(this::settings), create);
      catalog.initialize(name, settings);
      return catalog;
    }
    try {
      return CatalogUtil.buildIcebergCatalog(
          name, settings, "rest".equals(type) ? null : Hadoop.settings());
    } catch (IllegalArgumentException | UnsupportedOperationException | LinkageError e) {
      throw missing("the catalog", e);
    }
  }

  private Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    config.catalog().forEach((key, value) -> settings.put(key, value.resolve()));
    if (embedded()) {
      if (!local) {
        throw new MirrorException(
            Kind.USAGE,
            "The log at %s needs a catalog, because the default one is a file on a local disk. Set log.catalog.type (jdbc or rest) and log.catalog.uri."
                .formatted(root));
      }
      settings.put(
          CatalogProperties.URI, CatalogConnections.sqliteUri(Path.of(root, Layout.CATALOG)));
      settings.put("jdbc.schema-version", "V1");
    }
    String implementation = settings.getOrDefault(CatalogProperties.CATALOG_IMPL, "");
    if (implementation.isEmpty()) {
      String uri = settings.getOrDefault(CatalogProperties.URI, "");
      settings.putIfAbsent(
          TYPE, uri.startsWith("http") ? "rest" : uri.startsWith("thrift") ? "hive" : JDBC);
      settings.computeIfPresent(TYPE, (key, type) -> type.toLowerCase(Locale.ROOT));
    }
    if ("hadoop".equals(settings.get(TYPE)) || implementation.endsWith(".HadoopCatalog")) {
      throw new MirrorException(
          Kind.USAGE,
          "The log cannot use a Hadoop catalog, whose commits do not exclude a second writer. Remove log.catalog, or set its type to jdbc or rest.");
    }
    if (JDBC.equals(settings.get(TYPE))
        && !settings.getOrDefault(CatalogProperties.URI, "").startsWith("jdbc:")) {
      throw new MirrorException(
          Kind.USAGE,
          "A JDBC catalog needs log.catalog.uri, such as jdbc:postgresql://host:5432/catalog.");
    }
    if (!"rest".equals(settings.get(TYPE))) {
      // To a REST catalog the warehouse is a name of its own, not a location.
      settings.putIfAbsent(CatalogProperties.WAREHOUSE_LOCATION, root);
    }
    settings.putIfAbsent(
        CatalogProperties.FILE_IO_IMPL,
        local ? LOCAL_IO : root.matches("(?s)s3[an]?://.*") ? S3_IO : RESOLVING_IO);
    if (root.matches("(?s)s3[an]?://.*")) {
      // Iceberg's pauses would keep a command silent for a minute when the endpoint is wrong.
      settings.putIfAbsent("s3.retry.min-wait-ms", "200");
      settings.putIfAbsent("s3.retry.max-wait-ms", "5000");
      try {
        AwsIdentity.complete(settings);
      } catch (LinkageError e) {
        throw missing("the AWS SDK", e);
      }
    }
    return settings;
  }

  private static MirrorException missing(String what, Throwable cause) {
    return new MirrorException(
        Kind.NEEDS_ACTION,
        "Cannot load %s for the log: %s. Check log.catalog, and that the jars it needs are on the class path."
            .formatted(what, MirrorException.describe(cause)),
        cause);
  }

  /** Keeps Hadoop's classes unloaded unless a catalog needs them. */
  private static final class Hadoop {
    static Object settings() {
      return new Configuration();
    }
  }
}
