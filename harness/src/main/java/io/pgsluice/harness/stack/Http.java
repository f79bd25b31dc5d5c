package io.pgsluice.harness.stack;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Calls a server of the stack. */
public final class Http {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private Http() {}

  public static String get(String uri) {
    return send("GET", uri, "");
  }

  /** Throws {@link CompletionException} if nothing answers. */
  public static String send(String method, String uri, String json) {
    HttpResponse<String> reply =
        CLIENT
            .sendAsync(
                HttpRequest.newBuilder(URI.create(uri))
                    .header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofString(json))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    if (reply.statusCode() >= 300) {
      throw new AssertionError(uri + " gave " + reply.statusCode() + ": " + reply.body());
    }
    return reply.body();
  }
}
