package io.pgsluice.harness.stack;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.config.Version;
import io.pgsluice.model.Json;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The files of the project that the harness runs on. */
public final class Checkout {
  private Checkout() {}

  public static Path root() {
    return Path.of(System.getProperty("pgsluice.root", "..")).toAbsolutePath().normalize();
  }

  public static Path pluginZip() {
    return root().resolve("distribution/target/pgsluice-connect-" + Version.current() + ".zip");
  }

  public static Path cliZip() {
    return root().resolve("cli/target/pgsluice-cli-" + Version.current() + ".zip");
  }

  static Path kafkaClasspath() {
    return root().resolve("harness/kafka/target/classpath.txt");
  }

  /** The settings in {@code examples/<name>/<side>.json}. */
  public static Map<String, String> example(String name, String side) {
    Map<String, String> config = new HashMap<>();
    Json.read(Disk.read(root().resolve("examples/" + name + "/" + side + ".json")), JsonNode.class)
        .path("config")
        .properties()
        .forEach(setting -> config.put(setting.getKey(), setting.getValue().asText()));
    return config;
  }
}
