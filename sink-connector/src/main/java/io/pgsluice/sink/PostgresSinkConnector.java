package io.pgsluice.sink;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.config.Version;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.run.OffsetChanges;
import io.pgsluice.sink.run.TargetChecks;
import io.pgsluice.sink.run.TargetDatabase;
import io.pgsluice.sink.stage.Partition;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkConnector;

/** Applies the topics of pgsluice's source to a Postgres database. */
public final class PostgresSinkConnector extends SinkConnector {
  private Map<String, String> properties = Map.of();

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public ConfigDef config() {
    return Settings.definition(SinkConfig.ALL);
  }

  @Override
  public Config validate(Map<String, String> typed) {
    Problems problems = new Problems();
    TargetChecks.check(new SinkConfig(typed, problems), problems);
    return problems.toConfig(config(), typed);
  }

  @Override
  public void start(Map<String, String> typed) {
    properties = new HashMap<>(typed);
    TargetDatabase.ensure(new SinkConfig(typed, new Problems()));
  }

  @Override
  public Class<? extends Task> taskClass() {
    return PostgresSinkTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return Collections.nCopies(maxTasks, properties);
  }

  @Override
  public boolean alterOffsets(Map<String, String> typed, Map<TopicPartition, Long> offsets) {
    Problems problems = new Problems();
    SinkConfig config = new SinkConfig(typed, problems);
    Map<Partition, Optional<Long>> wanted = new HashMap<>();
    offsets.forEach(
        (partition, offset) ->
            wanted.put(
                new Partition(partition.topic(), partition.partition()),
                Optional.ofNullable(offset)));
    try {
      problems.throwIfAny();
      OffsetChanges.apply(config, wanted);
    } catch (SluiceException e) {
      // Connect passes on the message of no other exception.
      throw new ConnectException("The target's positions were not changed: " + e.reason());
    }
    return true;
  }

  @Override
  public void stop() {}
}
