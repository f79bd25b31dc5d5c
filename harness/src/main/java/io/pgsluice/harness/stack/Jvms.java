package io.pgsluice.harness.stack;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Named JVMs that have only Kafka's own jars, and that log to a folder. */
final class Jvms {
  private static final Pattern HEAP_AFTER = Pattern.compile("Pause (?:Young|Full).*->(\\d+)M");

  private final Path folder;
  private final Map<String, Process> running = new ConcurrentHashMap<>();

  Jvms(Path folder) {
    this.folder = folder;
    Disk.write(
        folder.resolve("java.args"),
        "-Djava.io.tmpdir=. -Dlog4j2.configurationFile=log4j2.properties -cp \""
            + Disk.read(Checkout.kafkaClasspath())
            + "\"");
    Disk.write(
        folder.resolve("log4j2.properties"),
        """
        rootLogger.level=WARN
        rootLogger.appenderRef.out.ref=out
        logger.ours.name=io.pgsluice
        logger.ours.level=INFO
        appender.out.type=Console
        appender.out.name=out
        appender.out.layout.type=PatternLayout
        appender.out.layout.pattern=%d %p %X{connector.context}%c{1} %m%n
        """);
  }

  void run(String... arguments) {
    Command.run(folder, java(arguments));
  }

  /** Starts the class on {@code <name>.properties}. */
  void spawn(String name, String mainClass, int heapMib, List<String> options) {
    try {
      ProcessBuilder builder =
          new ProcessBuilder(
                  java(
                      Stream.concat(
                              options.stream(),
                              Stream.of(
                                  "-Xmx" + heapMib + "m",
                                  "-Xlog:gc:" + name + ".gc::filecount=0",
                                  mainClass,
                                  name + ".properties"))
                          .toArray(String[]::new)))
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(log(name).toFile()));
      // The references that the command line writes by default.
      builder
          .environment()
          .putAll(
              Map.of("SOURCE_PASSWORD", Postgres.PASSWORD, "TARGET_PASSWORD", Postgres.PASSWORD));
      running.put(name, builder.start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path log(String name) {
    return folder.resolve(name + ".log");
  }

  ProcessHandle process(String name) {
    return requireNonNull(running.get(name)).toHandle();
  }

  /** How many MiB of its heap were in use after each collection. */
  List<Integer> heapHistory(String name) {
    return HEAP_AFTER
        .matcher(Disk.read(folder.resolve(name + ".gc")))
        .results()
        .map(collection -> Integer.valueOf(collection.group(1)))
        .toList();
  }

  void signal(String name, String signal) {
    Command.run(folder, List.of("sh", "-c", "kill -" + signal + " " + process(name).pid()));
  }

  void kill(String name) {
    Optional.ofNullable(running.remove(name))
        .ifPresent(process -> process.destroyForcibly().onExit().join());
  }

  void killAll() {
    List.copyOf(running.keySet()).forEach(this::kill);
  }

  void checkAlive() {
    running.forEach(
        (name, process) -> {
          if (!process.isAlive()) {
            throw new AssertionError("The " + name + " ended:\n" + Disk.read(log(name)));
          }
        });
  }

  private static List<String> java(String... arguments) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return Stream.concat(
            Stream.of(java, "-XX:+ExitOnOutOfMemoryError", "@java.args"), Stream.of(arguments))
        .toList();
  }
}
