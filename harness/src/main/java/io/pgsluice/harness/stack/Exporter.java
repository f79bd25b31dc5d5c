package io.pgsluice.harness.stack;

import java.net.URI;

/** Prometheus' JMX exporter on a worker, with the shipped rules. */
public record Exporter(int port) {
  public Exporter() {
    this(Ports.free());
  }

  public String javaOption() {
    return "-javaagent:"
        + Fetched.file("exporter")
        + "="
        + address()
        + ":"
        + Checkout.root().resolve("monitoring/jmx-exporter.yaml");
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public URI uri() {
    return URI.create("http://" + address() + "/metrics");
  }
}
