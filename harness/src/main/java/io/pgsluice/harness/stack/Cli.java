package io.pgsluice.harness.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.cli.command.Main;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.config.Version;
import io.pgsluice.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs the command line on a file for a replication's databases, whose passwords are references.
 */
public final class Cli {
  /** How a command ended. */
  public record Result(int code, String out, String err) {
    public JsonNode json() {
      return Json.read(out, JsonNode.class);
    }

    public String all() {
      return out + err;
    }
  }

  private final Replication replication;
  private final Path folder;
  private final Map<String, String> environment = new HashMap<>();

  public Cli(Replication replication) {
    this.replication = replication;
    this.folder = Checkout.root().resolve("harness/target/cli/" + replication.name());
    if (Files.exists(folder)) {
      Disk.deleteTree(folder);
    }
    Disk.write(
        secrets(),
        "SOURCE_PASSWORD=" + Postgres.PASSWORD + "\nTARGET_PASSWORD=" + Postgres.PASSWORD);
    environment.put("PGSLUICE_CONNECT", replication.connect().uri().toString());
  }

  public Path folder() {
    return folder;
  }

  public Path file() {
    return folder.resolve("pipeline.yaml");
  }

  public Path secrets() {
    return folder.resolve("secrets.properties");
  }

  public Map<String, String> environment() {
    return environment;
  }

  /** Takes the pipeline's {@code spec}, in which {@code db} names both databases. */
  public void declare(String spec) {
    Disk.write(
        file(),
        database("Source", replication.sourceServer(), "SOURCE")
            + database("Destination", replication.targetServer(), "TARGET")
            + pipeline(replication.name(), spec));
  }

  public static String pipeline(String name, String spec) {
    return document("Pipeline", name, spec);
  }

  /**
   * The command's words, which spaces separate, then {@code -f} with the file, and then any others.
   */
  public Result run(String command, String... more) {
    return exactly(arguments(command, more));
  }

  /** Throws unless it exits with this code. */
  public Result expect(int code, String command, String... more) {
    return expect(code, command, run(command, more));
  }

  public Result exactly(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code =
        Main.run(
            new Terminal(
                new PrintWriter(out),
                new PrintWriter(err),
                InputStream.nullInputStream(),
                false,
                environment),
            arguments);
    return new Result(code, out.toString(), err.toString());
  }

  /** As a process, from the archive. Throws unless it exits with this code. */
  public Result spawn(int code, String command, String... more) {
    try {
      Path home = folder.resolve("unzipped");
      if (!Files.exists(home)) {
        Disk.unzip(Checkout.cliZip(), home);
      }
      ProcessBuilder builder =
          new ProcessBuilder(
                  Stream.concat(
                          Stream.of(
                              "sh",
                              home.resolve("pgsluice-cli-" + Version.current() + "/bin/pgsluice")
                                  .toString()),
                          Stream.of(arguments(command, more)))
                      .toList())
              .directory(folder.toFile())
              .redirectError(folder.resolve("err").toFile());
      builder.environment().remove("JAVA_TOOL_OPTIONS");
      builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
      builder.environment().putAll(environment);
      Process process = builder.start();
      String out = new String(process.getInputStream().readAllBytes(), UTF_8);
      return expect(
          code,
          command,
          new Result(process.onExit().join().exitValue(), out, Disk.read(folder.resolve("err"))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Result expect(int code, String command, Result result) {
    if (result.code() != code) {
      throw new AssertionError(command + " exited with " + result.code() + ":\n" + result.all());
    }
    return result;
  }

  private String[] arguments(String command, String... more) {
    return Stream.of(
            Stream.of(command.split(" ", -1)),
            command.startsWith("-") ? Stream.<String>empty() : Stream.of("-f", file().toString()),
            Stream.of(more))
        .flatMap(part -> part)
        .toArray(String[]::new);
  }

  private String database(String kind, Postgres server, String end) {
    return document(
        kind,
        "db",
        "dsn: "
            + server.dsn("postgres", replication.name())
            + "\npassword: ${file:"
            + secrets()
            + ":"
            + end
            + "_PASSWORD}");
  }

  private static String document(String kind, String name, String spec) {
    return "---\napiVersion: pgsluice.io/v1\nkind: "
        + kind
        + "\nmetadata: {name: "
        + name
        + "}\nspec:\n"
        + spec.indent(2);
  }
}
