package io.pgsluice.harness;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/**
 * A connector that appends each record's key and value to {@code file}, as another system's
 * connector would get them.
 */
public final class LineSink extends SinkConnector {
  private Map<String, String> settings = Map.of();

  /** Puts it into a folder for {@code plugin.path}. */
  static Path plugin() {
    Path folder = Checkout.root().resolve("harness/target/line-sink");
    Path jar = folder.resolve("line-sink.jar");
    try {
      Files.createDirectories(folder);
      try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
        for (Class<?> type : List.of(LineSink.class, Writer.class)) {
          String entry = type.getName().replace('.', '/') + ".class";
          out.putNextEntry(new JarEntry(entry));
          Files.copy(Checkout.root().resolve("harness/target/test-classes/" + entry), out);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Disk.writeJar(
        jar, "META-INF/services/" + SinkConnector.class.getName(), LineSink.class.getName());
    return folder;
  }

  @Override
  public String version() {
    return "1";
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public void start(Map<String, String> given) {
    settings = given;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return Writer.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int most) {
    return List.of(settings);
  }

  @Override
  public void stop() {}

  public static final class Writer extends SinkTask {
    private Path file;

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> given) {
      file = Path.of(given.get("file"));
    }

    @Override
    public void put(Collection<SinkRecord> records) {
      try {
        Files.write(
            file,
            records.stream().map(record -> record.key() + " " + record.value()).toList(),
            StandardOpenOption.APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void stop() {}
  }
}
