package io.pgsluice.cli.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Manages connectors on a Connect cluster. */
public final class ConnectClient {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A worker answers 409 or 500 for as long as its cluster rebalances. */
  private static final int REBALANCE_RETRIES = 300;

  /** The worker refused a request, or could not be reached. */
  public static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    Failure(int status, String message) {
      super(message);
      this.status = status;
    }

    /** Whether the worker has no such connector, or no status of it yet. */
    boolean notFound() {
      return status == 404;
    }
  }

  private final Endpoint worker;
  private final HttpClient http;
  private volatile Duration clockAhead = Duration.ZERO;

  public ConnectClient(Endpoint worker) {
    this.worker = worker;
    this.http = worker.client();
  }

  public URI uri() {
    return worker.uri();
  }

  /** No earlier than the worker's clock, as its last reply told that. */
  public Instant now() {
    return Instant.now().plus(clockAhead);
  }

  /** It does nothing until it is resumed. */
  public void createStopped(String name, Map<String, String> config) {
    send("POST", "/connectors", Map.of("name", name, "config", config, "initial_state", "STOPPED"));
  }

  /** With references to secrets unresolved. */
  public Optional<Map<String, String>> config(String name) {
    return found(
        () ->
            JSON.convertValue(
                send("GET", path(name) + "/config", null),
                new TypeReference<Map<String, String>>() {}));
  }

  public Optional<ConnectorStatus> status(String name) {
    return found(() -> ConnectorStatus.of(statusJson(name)));
  }

  public void restartFailed(String name) {
    send("POST", path(name) + "/restart?includeTasks=true&onlyFailed=true", null);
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

  public JsonNode statusJson(String name) {
    return send("GET", path(name) + "/status", null);
  }

  /** The stack trace of the connector, or of one of its tasks, if it has failed. */
  public Optional<String> failure(String name) {
    return statusJson(name).findValuesAsText("trace").stream().findFirst();
  }

  public Validation validate(Map<String, String> config) {
    return Validation.of(
        send(
            "PUT",
            "/connector-plugins/" + config.get("connector.class") + "/config/validate",
            config));
  }

  public List<String> connectors() {
    return send("GET", "/connectors", null).valueStream().map(JsonNode::asText).sorted().toList();
  }

  private static <T> Optional<T> found(Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (Failure e) {
      if (e.notFound()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static String path(String name) {
    return "/connectors/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  private JsonNode send(String method, String path, @Nullable Object body) {
    try {
      HttpRequest request =
          worker
              .request(path)
              .timeout(Duration.ofSeconds(100))
              .header("Content-Type", "application/json")
              .method(
                  method,
                  body == null
                      ? HttpRequest.BodyPublishers.noBody()
                      : HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
              .build();
      HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
      for (int left = REBALANCE_RETRIES; left > 0 && rebalancing(response); left--) {
        TimeUnit.MILLISECONDS.sleep(100);
        response = http.send(request, HttpResponse.BodyHandlers.ofString());
      }

      if (response.statusCode() >= 300) {
        throw refusal(response);
      }
      // The header leaves out the part of a second.
      response
          .headers()
          .firstValue("Date")
          .ifPresent(
              date ->
                  clockAhead =
                      Duration.between(
                          Instant.now(),
                          ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME)
                              .plusSeconds(1)));
      return JSON.readTree(response.body());
    } catch (JsonProcessingException e) {
      throw new Failure(0, uri() + " does not answer as a Connect worker does. Check --connect");
    } catch (SSLException e) {
      throw new Failure(
          0,
          "No TLS connection to "
              + uri()
              + ": "
              + e.getMessage()
              + ". Check --connect and --ca-cert");
    } catch (IOException e) {
      throw new Failure(
          0,
          "No answer from the Connect worker at "
              + uri()
              + (e.getMessage() == null ? "" : ": " + e.getMessage())
              + ". Start it, or name it with --connect");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure(0, "Interrupted while waiting for " + uri());
    }
  }

  private static boolean rebalancing(HttpResponse<String> response) {
    return response.statusCode() == 409
        ? !response.body().contains("already exists")
        : response.statusCode() == 500 && response.body().contains("rebalance");
  }

  private Failure refusal(HttpResponse<String> response) throws JsonProcessingException {
    int status = response.statusCode();
    if (status == 401 || status == 403) {
      return new Failure(
          status,
          uri()
              + " does not let this user in ("
              + status
              + "). Set PGSLUICE_CONNECT_USER to user:password, or PGSLUICE_CONNECT_TOKEN");
    }
    if (!response.body().contains("error_code")) {
      return new Failure(
          0, uri() + " gave " + status + ", and not as a Connect worker does. Check --connect");
    }
    String message = JSON.readTree(response.body()).path("message").asText();
    return new Failure(
        status,
        message.startsWith("Failed to find any class")
            ? "The worker at "
                + uri()
                + " lacks the plugin. Unzip pgsluice-connect into its plugin.path, and restart it"
            : response.request().method()
                + " "
                + response.uri().getPath()
                + " gave "
                + status
                + ": "
                + message);
  }
}
