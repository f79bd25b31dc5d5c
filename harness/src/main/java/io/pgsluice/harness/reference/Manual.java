package io.pgsluice.harness.reference;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The pages of the manual, and their code blocks. */
public final class Manual {
  private Manual() {}

  public static List<Path> pages() {
    try (Stream<Path> docs = Files.list(Checkout.root().resolve("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "DEVELOPERS.md").map(Checkout.root()::resolve), docs.sorted())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<String> blocks(String language) {
    Pattern block = Pattern.compile("(?s)```" + language + "\\n(.*?)```");
    return pages().stream()
        .flatMap(page -> block.matcher(Disk.read(page)).results())
        .map(found -> found.group(1))
        .toList();
  }

  /** What stands between single backticks. */
  public static List<String> spans() {
    Pattern span = Pattern.compile("(?s)```.*?```|`([^`]+)`");
    return pages().stream()
        .flatMap(page -> span.matcher(Disk.read(page)).results())
        .flatMap(found -> Stream.ofNullable(found.group(1)))
        .distinct()
        .toList();
  }
}
