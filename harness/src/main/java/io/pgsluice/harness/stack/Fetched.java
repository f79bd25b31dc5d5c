package io.pgsluice.harness.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The programs of {@code harness/fetched}, which Maven fetches the first time. */
public final class Fetched {
  private Fetched() {}

  /** The one file of a profile. */
  public static synchronized Path file(String profile) {
    Path folder = project().resolve("target/" + profile);
    Path done = project().resolve("target/" + profile + ".done");
    if (!Files.exists(done)) {
      into(folder, profile);
      Disk.write(done, "");
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files.findAny().orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void into(Path folder, String profile) {
    Command.run(
        project(), List.of("mvn", "-q", "-B", "-P" + profile, "-DoutputDirectory=" + folder));
  }

  static Path project() {
    return Checkout.root().resolve("harness/fetched");
  }
}
