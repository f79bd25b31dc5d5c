package io.pgsluice.source;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.config.Version;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.ddl.Installation;
import io.pgsluice.source.emit.Bulletin;
import io.pgsluice.source.emit.Outbox;
import io.pgsluice.source.emit.StoredOffsets;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.slot.Preflight;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceConnector;

/** Copies Postgres tables and their changes into Kafka. */
public final class PostgresSourceConnector extends SourceConnector {
  private Map<String, String> properties = Map.of();

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public ConfigDef config() {
    return Settings.definition(SourceConfig.ALL);
  }

  @Override
  public Config validate(Map<String, String> typed) {
    Problems problems = new Problems();
    SourceConfig config = new SourceConfig(typed, problems);
    Preflight.check(config, problems);
    Installation.check(config, problems);
    return problems.toConfig(config(), typed);
  }

  @Override
  public void start(Map<String, String> typed) {
    properties = new HashMap<>(typed);
  }

  @Override
  public Class<? extends Task> taskClass() {
    return PostgresSourceTask.class;
  }

  /** A slot has one reader; reads run in parallel within that task. */
  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(properties);
  }

  /** A reset reads every table again. An offset that is put in its place must be one of ours. */
  @Override
  public boolean alterOffsets(
      Map<String, String> typed, Map<Map<String, ?>, Map<String, ?>> offsets) {
    SourceConfig config = new SourceConfig(typed, new Problems());
    Map<String, String> own = Outbox.sourcePartition(config.prefix());
    boolean resets =
        offsets.entrySet().stream()
            .anyMatch(entry -> entry.getValue() == null && !Bulletin.owns(entry.getKey()));
    if (resets
        && (config.masks().any() || offsets.containsKey(StoredOffsets.MARK))
        && !config.masks().needNoMemory()) {
      throw new ConnectException(
          "A reset would forget which tables and columns were renamed, had a mask or came after the"
              + " masks, and send them in the clear. Use pgsluice reset, which keeps that, or first"
              + " set mask.strict, with no wildcard in a rule of none");
    }
    offsets.forEach(
        (partition, offset) -> {
          if (offset == null || Bulletin.owns(partition)) {
            return;
          }
          if (!own.equals(partition)) {
            throw new ConnectException("This source's offset has the partition " + Json.write(own));
          }
          try {
            ResumePoint.fromOffset(offset);
          } catch (SluiceException e) {
            // Connect passes on the message of no other exception.
            throw new ConnectException(e.reason());
          }
        });
    return true;
  }

  @Override
  public void stop() {}
}
