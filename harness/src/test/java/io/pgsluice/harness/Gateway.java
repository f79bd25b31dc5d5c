package io.pgsluice.harness;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Puts TLS and a login before a worker, and can refuse chosen requests. */
final class Gateway implements AutoCloseable {
  private static final String STORE_PASSWORD = "gateway";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final HttpsServer server;
  private final URI worker;
  private final Set<String> logins;
  private final Path certificate;
  private volatile String refused = "";

  Gateway(URI worker, Set<String> logins, Path folder)
      throws IOException, GeneralSecurityException {
    this.worker = worker;
    this.logins = logins;
    Path store = folder.resolve("gateway.p12");
    Command.run(
        folder,
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=gateway",
            "-ext",
            "san=ip:127.0.0.1",
            "-keystore",
            store.toString(),
            "-storepass",
            STORE_PASSWORD));
    KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
    certificate =
        Disk.write(
            folder.resolve("gateway.pem"),
            "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder().encodeToString(keys.getCertificate("mykey").getEncoded())
                + "\n-----END CERTIFICATE-----\n");
    KeyManagerFactory managers =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(keys, STORE_PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(managers.getKeyManagers(), null, null);
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext("/connect", this::serve);
    server.start();
  }

  String address() {
    return "https://127.0.0.1:" + server.getAddress().getPort() + "/connect/";
  }

  Path certificate() {
    return certificate;
  }

  /** A method, a space and a path. */
  void refuse(String request) {
    refused = request;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().toString().substring("/connect".length());
      byte[] body = exchange.getRequestBody().readAllBytes();
      if (!logins.contains(
          String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")))) {
        exchange.sendResponseHeaders(401, -1);
      } else if (refused.equals(exchange.getRequestMethod() + " " + path)) {
        exchange.sendResponseHeaders(502, -1);
      } else {
        HttpResponse<byte[]> reply =
            http.sendAsync(
                    HttpRequest.newBuilder(worker.resolve(path))
                        .header("Content-Type", "application/json")
                        .method(
                            exchange.getRequestMethod(),
                            HttpRequest.BodyPublishers.ofByteArray(body))
                        .build(),
                    HttpResponse.BodyHandlers.ofByteArray())
                .join();
        exchange.sendResponseHeaders(
            reply.statusCode(), reply.body().length == 0 ? -1 : reply.body().length);
        exchange.getResponseBody().write(reply.body());
      }
    }
  }
}
