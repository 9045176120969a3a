package io.icemirror.files.rest;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.runtime.Clock;
import io.icemirror.core.storage.Json;
import io.icemirror.files.grammar.Names;
import io.icemirror.files.model.PipesConfig;
import io.icemirror.files.store.LoadHistory;
import io.icemirror.files.store.ResolvedPipe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the endpoints over HTTP or HTTPS. Every request must authenticate. */
public final class RestServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RestServer.class);
  private static final Pattern ROUTE =
      Pattern.compile("/v1/data/pipes/(.+)/(insertFiles|insertReport|loadHistoryScan)");
  private static final String EVENTS = "/v1/events/s3";
  private static final int MOST_BODY_BYTES = 8 << 20;

  private final Authenticator authenticator;
  private final Endpoints endpoints;
  private final HttpServer server;
  private final RequestRunner requests;
  private final Clock clock;

  public RestServer(
      String mirror,
      PipesConfig.Rest config,
      Lake lake,
      Names names,
      Supplier<LoadHistory> history) {
    authenticator = new Authenticator(config);
    endpoints = new Endpoints(mirror, lake, names, history);
    server = bind(config);
    clock = lake.clock();
    requests = new RequestRunner(clock);
    server.setExecutor(requests);
    server.createContext("/", this::serve);
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    requests.close();
  }

  private static HttpServer bind(PipesConfig.Rest config) {
    InetSocketAddress address = new InetSocketAddress(config.host(), config.port());
    try {
      if (config.keystore() == null) {
        return HttpServer.create(address, 0);
      }
      char[] password =
          (config.keystorePassword() == null ? "" : config.keystorePassword().resolve())
              .toCharArray();
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(KeyStore.getInstance(Path.of(config.keystore()).toFile(), password), password);
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(keys.getKeyManagers(), null, null);
      HttpsServer server = HttpsServer.create(address, 0);
      server.setHttpsConfigurator(new HttpsConfigurator(tls));
      return server;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new MirrorException(
          MirrorException.Kind.NEEDS_ACTION,
          "The REST API cannot listen on %s:%d: %s. Check pipes.listen%s."
              .formatted(
                  config.host(),
                  config.port(),
                  e.getMessage(),
                  config.keystore() == null ? "" : ", pipes.keystore and pipes.keystore-password"),
          e);
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    int status = 200;
    Map<String, ?> reply;
    try {
      reply = route(exchange);
    } catch (HttpFailure e) {
      status = e.status();
      reply = failure(status, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      LOG.warn("A request to the REST API failed: {}", MirrorException.describe(e));
      status = 500;
      reply = failure(status, "The request was not carried out. The job's log says why.");
    }
    try (exchange) {
      byte[] body = Json.bytes(reply);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Map<String, Object> route(HttpExchange exchange) throws IOException {
    if (!authenticator.admits(
        exchange.getRequestHeaders().getFirst("Authorization"), clock.instant())) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
      throw new HttpFailure(
          401, "Send Authorization: Bearer with the token, or with a JWT signed by a known key.");
    }
    Map<String, String> query = new HashMap<>();
    for (String pair : Objects.toString(exchange.getRequestURI().getRawQuery(), "").split("&")) {
      String[] parts = pair.split("=", 2);
      query.put(parts[0], parts.length > 1 ? Endpoints.decode(parts[1]) : "");
    }
    String path = exchange.getRequestURI().getPath();
    if (path.equals(EVENTS)) {
      return endpoints.s3Events(query, body(exchange));
    }
    Matcher route = ROUTE.matcher(path);
    if (!route.matches()) {
      throw new HttpFailure(404, "There is no endpoint " + path + ".");
    }
    ResolvedPipe pipe = endpoints.pipe(route.group(1));
    if (route.group(2).equals("insertFiles")) {
      String type = Objects.toString(exchange.getRequestHeaders().getFirst("Content-Type"), "");
      return endpoints.insertFiles(
          pipe, query, body(exchange), type.toLowerCase(Locale.ROOT).startsWith("text/plain"));
    }
    require(exchange, "GET");
    return route.group(2).equals("insertReport")
        ? endpoints.insertReport(pipe, query)
        : endpoints.loadHistoryScan(pipe, query);
  }

  private static String body(HttpExchange exchange) throws IOException {
    require(exchange, "POST");
    byte[] body = exchange.getRequestBody().readNBytes(MOST_BODY_BYTES + 1);
    if (body.length > MOST_BODY_BYTES) {
      throw new HttpFailure(400, "The body is larger than 8 MiB.");
    }
    return new String(body, StandardCharsets.UTF_8).replaceFirst("^\\uFEFF", "");
  }

  private static void require(HttpExchange exchange, String method) {
    if (!exchange.getRequestMethod().equals(method)) {
      exchange.getResponseHeaders().set("Allow", method);
      throw new HttpFailure(405, "Use " + method + ".");
    }
  }

  /** Snowflake's Python client insists on all four keys. */
  private static Map<String, @Nullable Object> failure(int status, String message) {
    Map<String, @Nullable Object> reply =
        new LinkedHashMap<>(
            Map.of("code", String.valueOf(status), "message", message, "success", false));
    reply.put("data", null);
    return reply;
  }
}
