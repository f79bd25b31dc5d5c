package io.pgsluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Manages connectors on a Connect cluster. */
public final class ConnectClient {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A worker answers 409 for as long as its cluster rebalances. */
  private static final int REBALANCE_RETRIES = 300;

  /** The worker refused a request, or could not be reached. */
  public static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
      super(message);
    }
  }

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI worker;

  public ConnectClient(URI worker) {
    this.worker = worker;
  }

  public URI uri() {
    return worker;
  }

  public void create(String name, Map<String, String> config) {
    send("POST", "/connectors", Map.of("name", name, "config", config));
  }

  public void update(String name, Map<String, String> config) {
    send("PUT", path(name) + "/config", config);
  }

  public void delete(String name) {
    send("DELETE", path(name), null);
  }

  public void stop(String name) {
    send("PUT", path(name) + "/stop", null);
  }

  public void pause(String name) {
    send("PUT", path(name) + "/pause", null);
  }

  public void resume(String name) {
    send("PUT", path(name) + "/resume", null);
  }

  public void restartTasks(String name) {
    send("POST", path(name) + "/restart?includeTasks=true", null);
  }

  public void resetOffsets(String name) {
    send("DELETE", path(name) + "/offsets", null);
  }

  public void alterOffset(String name, Map<String, ?> partition, Map<String, ?> offset) {
    send(
        "PATCH",
        path(name) + "/offsets",
        Map.of("offsets", List.of(Map.of("partition", partition, "offset", offset))));
  }

  public JsonNode offsets(String name) {
    return send("GET", path(name) + "/offsets", null).path("offsets");
  }

  public JsonNode status(String name) {
    return send("GET", path(name) + "/status", null);
  }

  /** The stack trace of the connector, or of one of its tasks, if it has failed. */
  public Optional<String> failure(String name) {
    return status(name).findValuesAsText("trace").stream().findFirst();
  }

  /** The problems of a configuration, by setting. */
  public Map<String, List<String>> validate(Map<String, String> config) {
    Map<String, List<String>> problems = new TreeMap<>();
    for (JsonNode setting : validation(config)) {
      JsonNode value = setting.path("value");
      value
          .path("errors")
          .forEach(
              error ->
                  problems
                      .computeIfAbsent(value.path("name").asText(), name -> new ArrayList<>())
                      .add(error.asText()));
    }
    return problems;
  }

  /** What validation has to say that does not keep the connector from starting. */
  public List<String> warnings(Map<String, String> config) {
    return remark(config, "warnings").lines().toList();
  }

  /** A text that validation returns under a name that is no setting's; empty if it has none. */
  public String remark(Map<String, String> config, String name) {
    return validation(config)
        .valueStream()
        .map(setting -> setting.path("value"))
        .filter(value -> value.path("name").asText().equals(name))
        .map(value -> value.path("value").asText())
        .findAny()
        .orElse("");
  }

  public List<String> connectors() {
    return List.of(JSON.convertValue(send("GET", "/connectors", null), String[].class));
  }

  private JsonNode validation(Map<String, String> config) {
    return send(
            "PUT",
            "/connector-plugins/" + config.get("connector.class") + "/config/validate",
            config)
        .path("configs");
  }

  private static String path(String name) {
    return "/connectors/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  private JsonNode send(String method, String path, @Nullable Object body) {
    try {
      HttpRequest request =
          HttpRequest.newBuilder(worker.resolve(path))
              .timeout(Duration.ofSeconds(100))
              .header("Content-Type", "application/json")
              .method(
                  method,
                  body == null
                      ? HttpRequest.BodyPublishers.noBody()
                      : HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
              .build();
      HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
      for (int left = REBALANCE_RETRIES;
          left > 0 && response.statusCode() == 409 && !response.body().contains("already exists");
          left--) {
        TimeUnit.MILLISECONDS.sleep(100);
        response = http.send(request, HttpResponse.BodyHandlers.ofString());
      }
      if (response.statusCode() >= 300) {
        throw new Failure(
            method + " " + path + " gave " + response.statusCode() + ": " + response.body());
      }
      return JSON.readTree(response.body());
    } catch (IOException e) {
      throw new Failure("No answer from the Connect worker at " + worker + ": " + e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("Interrupted while waiting for " + worker);
    }
  }
}
