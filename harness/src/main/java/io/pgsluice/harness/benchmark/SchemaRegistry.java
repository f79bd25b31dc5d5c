package io.pgsluice.harness.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.pgsluice.model.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The three calls of Apicurio's registry that its converter makes, once for each schema. It runs
 * until the JVM ends.
 */
final class SchemaRegistry {
  private final List<String> schemas = new ArrayList<>();
  private final HttpServer server;

  SchemaRegistry() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/apis/registry/v2";
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] reply = reply(exchange).getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, reply.length);
      exchange.getResponseBody().write(reply);
    }
  }

  private String reply(HttpExchange exchange) throws IOException {
    if (exchange.getRequestMethod().equals("GET")) {
      String last = Path.of(exchange.getRequestURI().getPath()).getFileName().toString();
      return last.equals("references") ? "[]" : schemas.get(Integer.parseInt(last) - 1);
    }
    String posted = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    schemas.add(Json.read(posted, JsonNode.class).path("content").asText(posted));
    return Json.write(
        Map.of(
            "id",
            exchange.getRequestHeaders().getFirst("X-Registry-ArtifactId"),
            "type",
            "AVRO",
            "version",
            "1",
            "globalId",
            schemas.size(),
            "contentId",
            schemas.size()));
  }
}
