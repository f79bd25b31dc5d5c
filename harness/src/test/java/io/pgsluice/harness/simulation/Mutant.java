package io.pgsluice.harness.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The project's classes, loaded anew with one source file changed. */
final class Mutant extends ClassLoader {
  private final Path changed;

  /** White space in {@code right} matches any. The folder takes the changed classes. */
  Mutant(String className, String right, String wrong, Path folder) throws IOException {
    super(Mutant.class.getClassLoader());
    changed = folder;
    String source = Disk.read(sourceOf(className));
    Matcher place =
        Pattern.compile(
                Arrays.stream(right.split("\\s+")).map(Pattern::quote).collect(joining("\\s*")))
            .matcher(source);
    assertThat(place.results()).as("places in %s that read: %s", className, right).hasSize(1);
    Path file =
        Disk.write(
            folder.resolve(className + ".java"),
            place.replaceFirst(Matcher.quoteReplacement(wrong)));
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                null,
                "-proc:none",
                "-nowarn",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                folder.toString(),
                file.toString());
    assertThat(status).as("the compiler's status").isZero();
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("io.pgsluice.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : findClass(name);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    String file = name.replace('.', '/') + ".class";
    try (InputStream in =
        Files.exists(changed.resolve(file))
            ? Files.newInputStream(changed.resolve(file))
            : getResourceAsStream(file)) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = in.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private static Path sourceOf(String className) throws IOException {
    try (Stream<Path> files = Files.walk(Checkout.root())) {
      return files.filter(file -> file.endsWith(className + ".java")).findFirst().orElseThrow();
    }
  }
}
