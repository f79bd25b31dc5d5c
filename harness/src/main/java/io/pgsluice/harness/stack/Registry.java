package io.pgsluice.harness.stack;

import io.pgsluice.model.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Apicurio's schema registry, in memory, which refuses a schema that is not BACKWARD compatible.
 */
public final class Registry implements AutoCloseable {
  private final String url;
  private final Server server;

  public Registry() {
    int port = Ports.free();
    url = "http://127.0.0.1:" + port + "/apis/registry/v2";
    Path folder = Checkout.root().resolve("harness/target/registry");
    Disk.write(folder.resolve("log"), "");
    Command.run(folder, List.of("tar", "xzf", Fetched.file("registry").toString()));
    server =
        new Server(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-jar",
                "apicurio-registry-app-2.6.13.Final-runner.jar"),
            folder.resolve("log"),
            url + "/admin/rules");
    Http.send("POST", url + "/admin/rules", rule("BACKWARD"));
  }

  /** Gives both connectors the settings of {@code examples/avro}. */
  public void use(Replication replication) {
    Map.of("source", replication.sourceConfig(), "sink", replication.sinkConfig())
        .forEach(
            (side, config) ->
                Checkout.example("avro", side)
                    .forEach(
                        (name, value) -> {
                          if (name.contains(".converter")) {
                            config.put(name, name.endsWith(".url") ? url : value);
                          }
                        }));
  }

  /** Lets a subject take any schema. */
  public void exempt(String subject) {
    Http.send("POST", url + "/groups/default/artifacts/" + subject + "/rules", rule("NONE"));
  }

  @Override
  public void close() {
    server.close();
  }

  private static String rule(String level) {
    return Json.write(Map.of("type", "COMPATIBILITY", "config", level));
  }
}
