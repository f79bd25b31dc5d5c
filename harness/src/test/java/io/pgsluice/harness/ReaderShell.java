package io.pgsluice.harness;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The terminal of someone who follows the manual, with the command line on the {@code PATH}. A
 * block runs as it is printed, but for the placeholders that are swapped.
 */
final class ReaderShell {
  private final Path folder;
  private final Map<String, String> swaps = new LinkedHashMap<>();
  private final Map<String, String> environment = new HashMap<>();

  ReaderShell(Path folder) {
    this.folder = folder;
    Path zip = Checkout.cliZip();
    String home = zip.getFileName().toString().replace(".zip", "");
    export("PATH", zip.resolveSibling(home + "/" + home + "/bin") + ":" + System.getenv("PATH"));
    export("no_proxy", "127.0.0.1");
  }

  /** The manual's shop stands for this replication, in its commands and in the examples. */
  static ReaderShell of(Replication shop, Path folder) {
    String source = address(shop.sourceServer(), shop);
    String target = address(shop.targetServer(), shop);
    String connect = shop.connect().uri().getAuthority();
    return new ReaderShell(folder)
        .swap("source:5432/shop", source)
        .swap("source/shop", source)
        .swap("target:5432/warehouse", target)
        .swap("target/warehouse", target)
        .swap("localhost:8083", connect)
        .swap("kafka:9092", TestStack.STACK.kafka().bootstrap())
        .swap("shop", shop.name())
        .swap("bin/pgsluice", Checkout.root().resolve("bin/pgsluice").toString())
        .export("PGSLUICE_CONNECT", "http://" + connect)
        .export("SOURCE_PASSWORD", Postgres.PASSWORD)
        .export("TARGET_PASSWORD", Postgres.PASSWORD);
  }

  ReaderShell swap(String printed, String actual) {
    swaps.put(printed, actual);
    return this;
  }

  ReaderShell export(String variable, String value) {
    environment.put(variable, value);
    return this;
  }

  /** Copies files of the checkout to the same paths here. */
  ReaderShell bring(String... files) {
    for (String file : files) {
      Disk.write(folder.resolve(file), swapped(Disk.read(Checkout.root().resolve(file))));
    }
    return this;
  }

  /** Returns what it printed. Throws if any command in it fails. */
  String run(Recipe recipe) {
    return run(recipe.block());
  }

  String run(String script) {
    return Command.run(folder, bash(script));
  }

  /** For a block of one command that does not end by itself. */
  Process start(Recipe recipe, Path output) throws IOException {
    return new ProcessBuilder(bash("exec " + recipe.block()))
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(output.toFile())
        .start();
  }

  private List<String> bash(String script) {
    return Stream.of(
            Stream.of("env"),
            environment.entrySet().stream().map(entry -> entry.getKey() + "=" + entry.getValue()),
            Stream.of("bash", "-euo", "pipefail", "-c", swapped(script)))
        .flatMap(words -> words)
        .toList();
  }

  private String swapped(String text) {
    for (Map.Entry<String, String> swap : swaps.entrySet()) {
      text = text.replace(swap.getKey(), swap.getValue());
    }
    return text;
  }

  private static String address(Postgres server, Replication shop) {
    return server.dsn("postgres", shop.name()).replaceFirst(".*@", "");
  }
}
