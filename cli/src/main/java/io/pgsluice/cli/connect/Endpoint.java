package io.pgsluice.cli.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.cli.report.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Where a worker is, and how to be let in. */
public final class Endpoint {
  private final URI uri;
  private final Optional<String> authorization;
  private final Optional<Path> authorities;

  private Endpoint(URI uri, Optional<String> authorization, Optional<Path> authorities) {
    this.uri = uri;
    this.authorization = authorization;
    this.authorities = authorities;
  }

  public static Endpoint open(URI uri) {
    return new Endpoint(uri, Optional.empty(), Optional.empty());
  }

  /** {@code login} is a user, a colon and a password. */
  public static Endpoint of(
      String typed, Optional<String> login, Optional<String> token, Optional<Path> authorities) {
    Matcher url =
        Pattern.compile("(?i)(?:(https?)://)?(?:(.*)@)?([^/@?#]+(?:/[^/?#]+)*)/*")
            .matcher(typed.strip());
    Refusal malformed =
        Refusal.badInput("Write the worker's address as in https://connect.example:8083");
    URI uri;
    try {
      if (!url.matches()) {
        throw malformed;
      }
      uri =
          new URI(
              Objects.requireNonNullElse(url.group(1), "http").toLowerCase(Locale.ROOT)
                  + "://"
                  + url.group(3));
    } catch (URISyntaxException e) {
      throw malformed;
    }
    if (uri.getHost() == null || uri.getPort() > 65_535) {
      throw malformed;
    }
    if (url.group(2) != null) {
      throw Refusal.badInput(
          "Take the user and the password out of the worker's address, and set"
              + " PGSLUICE_CONNECT_USER to user:password");
    }
    if (login.isPresent() && token.isPresent()) {
      throw Refusal.badInput("Set either PGSLUICE_CONNECT_USER or PGSLUICE_CONNECT_TOKEN");
    }
    if (token.filter(text -> !text.strip().matches("\\p{Graph}+")).isPresent()) {
      throw Refusal.badInput(
          "PGSLUICE_CONNECT_TOKEN has a space or a character outside ASCII. Give the token alone");
    }
    return new Endpoint(
        uri,
        token
            .map(text -> "Bearer " + text.strip())
            .or(
                () ->
                    login.map(
                        text ->
                            "Basic " + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)))),
        authorities);
  }

  URI uri() {
    return uri;
  }

  HttpRequest.Builder request(String path) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(uri + path));
    authorization.ifPresent(value -> request.header("Authorization", value));
    return request;
  }

  HttpClient client() {
    HttpClient.Builder client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10));
    authorities.ifPresent(file -> client.sslContext(trusting(file)));
    return client.build();
  }

  private static SSLContext trusting(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        trusted.setCertificateEntry("authority" + trusted.size(), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw Refusal.badInput("Cannot read certificates from " + file + ". Name a PEM file");
    }
  }
}
