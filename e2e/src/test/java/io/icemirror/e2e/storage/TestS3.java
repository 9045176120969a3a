package io.icemirror.e2e.storage;

import static org.awaitility.Awaitility.await;

import io.icemirror.core.runtime.Secret;
import io.icemirror.core.storage.LogConfig;
import io.icemirror.testkit.postgres.TestDatabase;
import io.icemirror.testkit.postgres.TestPostgres;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** SeaweedFS on loopback, with one bucket. Its S3 gateway is a process that can be killed alone. */
final class TestS3 implements AutoCloseable {
  static final String SECRET_KEY = "test-secret-key";
  private static final String ACCESS_KEY = "test-access-key";
  private static final String BUCKET = "lake";

  private final Path folder;
  private final Server store;
  private final Server gateway;

  TestS3(Path folder) {
    this.folder = folder;
    List<Integer> ports = Server.freePorts(8);
    store =
        new Server(
            List.of(
                "weed",
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=32",
                "-volume.minFreeSpace=0",
                "-master.port=" + ports.get(0),
                "-master.port.grpc=" + ports.get(1),
                "-volume.port=" + ports.get(2),
                "-volume.port.grpc=" + ports.get(3),
                "-filer",
                "-filer.port=" + ports.get(4),
                "-filer.port.grpc=" + ports.get(5),
                "-filer.localSocket=filer.sock"),
            Map.of(),
            folder.resolve("store.log"),
            ports.get(4));
    // A folder of the filer is a bucket. This write also shows that the volumes are ready.
    HttpRequest first =
        HttpRequest.newBuilder(URI.create(store.url() + "/buckets/" + BUCKET + "/ready"))
            .PUT(HttpRequest.BodyPublishers.ofString("ready"))
            .build();
    HttpClient client = HttpClient.newHttpClient();
    await()
        .atMost(Server.PATIENCE)
        .ignoreExceptions()
        .until(() -> client.send(first, HttpResponse.BodyHandlers.discarding()).statusCode() < 300);
    gateway =
        new Server(
            List.of(
                "weed",
                "s3",
                "-filer=127.0.0.1:" + ports.get(4) + "." + ports.get(5),
                "-ip.bind=127.0.0.1",
                "-port=" + ports.get(6),
                "-port.grpc=" + ports.get(7),
                "-port.iceberg=0",
                "-localSocket=s3.sock"),
            Map.of("AWS_ACCESS_KEY_ID", ACCESS_KEY, "AWS_SECRET_ACCESS_KEY", SECRET_KEY),
            folder.resolve("gateway.log"),
            ports.get(6));
  }

  /** Returns a location that nothing has used. */
  String newLocation() {
    return "s3://" + BUCKET + "/" + UUID.randomUUID();
  }

  /** Returns the Iceberg properties that reach this server. */
  Map<String, String> properties() {
    return Map.of(
        "s3.endpoint",
        gateway.url(),
        "s3.path-style-access",
        "true",
        "s3.access-key-id",
        ACCESS_KEY,
        "s3.secret-access-key",
        SECRET_KEY,
        "s3.retry.num-retries",
        "1");
  }

  /** Returns a log's settings for a new location on this server, and the given catalog. */
  LogConfig log(Map<String, String> catalog) {
    Map<String, Secret> all = new HashMap<>();
    properties().forEach((key, value) -> all.put(key, Secret.literal(value)));
    catalog.forEach((key, value) -> all.put(key, Secret.literal(value)));
    return new LogConfig(newLocation(), Duration.ofMillis(500), Duration.ofDays(1), all);
  }

  /** Returns the properties of a JDBC catalog in a database of the shared Postgres. */
  static Map<String, String> jdbcCatalog(TestDatabase database) {
    return Map.of(
        "type",
        "jdbc",
        "uri",
        database.jdbcUrl(),
        "jdbc.user",
        TestPostgres.USER,
        "jdbc.password",
        TestPostgres.shared().password());
  }

  /** Starts Iceberg's test server for REST catalogs, which keeps its metadata here. */
  Server restCatalog() throws IOException {
    Path built = Path.of("../testkit/rest-catalog/target").toAbsolutePath();
    int port = Server.freePorts(1).get(0);
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                built.resolve("classes")
                    + File.pathSeparator
                    + Files.readString(built.resolve("runtime.classpath")),
                "io.icemirror.testkit.rest.RestCatalogServer",
                Integer.toString(port),
                "uri=jdbc:sqlite:rest-" + port + ".db",
                "clients=1",
                "jdbc.schema-version=V1",
                "warehouse=" + newLocation(),
                "io-impl=org.apache.iceberg.aws.s3.S3FileIO",
                "client.region=us-east-1"));
    properties().forEach((key, value) -> command.add(key + "=" + value));
    return new Server(
        command, Map.of("AWS_EC2_METADATA_DISABLED", "true"), folder.resolve("rest.log"), port);
  }

  void stop() {
    gateway.close();
  }

  void start() {
    gateway.start();
  }

  @Override
  public void close() {
    gateway.close();
    store.close();
  }
}
