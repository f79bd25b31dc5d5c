package io.pgsluice.sink;

import static java.util.Objects.requireNonNull;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.config.Version;
import io.pgsluice.failure.LogContext;
import io.pgsluice.failure.Retries;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.apply.DeadLetters;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.epoch.ForeignEpochs;
import io.pgsluice.sink.intake.Intake;
import io.pgsluice.sink.intake.Overlap;
import io.pgsluice.sink.run.Applier;
import io.pgsluice.sink.run.OffsetChanges;
import io.pgsluice.sink.run.TargetSessions;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.PostgresStageWriter;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.Conversion;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/**
 * Adapts Connect's lifecycle to the intake, and runs an applier for each control topic that it is
 * given.
 */
public final class PostgresSinkTask extends SinkTask {
  private static final long IDLE_POLL_MILLIS = 1000;
  private static final long RESTLESS_POLL_MILLIS = 20;
  private static final Duration REBALANCE = Duration.ofSeconds(20);

  private record Started(SinkConfig config, SessionHolder target, Intake intake, Retries retries) {}

  private final Map<String, Applier> appliers = new HashMap<>();
  private final ExecutorService stager =
      Executors.newSingleThreadExecutor(LogContext.threads("pgsluice-stage"));
  private final InstantSource clock = InstantSource.system();
  private Instant lastAssigned = Instant.EPOCH;
  private boolean staging;
  private @Nullable Started started;

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public void start(Map<String, String> properties) {
    Problems problems = new Problems();
    SinkConfig config = new SinkConfig(properties, problems);
    problems.throwIfAny();
    SessionHolder target = TargetSessions.holder(config);
    started =
        new Started(
            config,
            target,
            new Intake(
                config,
                new PostgresStageWriter(target, config.name()),
                context,
                this::reject,
                Overlap.of(config, stager),
                clock),
            new Retries(config.settings().get(Settings.RETRY_TIMEOUT), clock));
    context.timeout(IDLE_POLL_MILLIS);
  }

  @Override
  public void open(Collection<TopicPartition> partitions) {
    started().intake().open(partitions);
  }

  @Override
  public void close(Collection<TopicPartition> partitions) {
    started().intake().close(partitions);
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    Intake intake = started().intake();
    intake.settle();
    if (staging) {
      appliers.values().forEach(Applier::somethingStaged);
    }
    appliers.forEach(this::throwIfFailed);
    followAssignment();
    try {
      intake.put(records);
      followAssignment();
      if (!records.isEmpty()) {
        appliers.values().forEach(Applier::somethingStaged);
      }
    } catch (SluiceException e) {
      context.timeout(started().retries().failed(e).toMillis());
      throw new RetriableException(e.getMessage());
    }
    started().retries().succeeded();
    staging = intake.restless() && !records.isEmpty();
    context.timeout(intake.restless() ? RESTLESS_POLL_MILLIS : IDLE_POLL_MILLIS);
  }

  /** The group's offsets only show lag: where to resume is decided by the target. */
  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> positions) {
    return started().intake().consumed(positions);
  }

  @Override
  public void stop() {
    appliers.values().forEach(Applier::stop);
    stager.shutdown();
    if (started != null) {
      started.target().close();
    }
  }

  /**
   * Not in open and close: most rebalances give the control topic back, and must not cut an epoch
   * short.
   */
  private void followAssignment() {
    Set<Partition> assigned = started().intake().assigned();
    if (!assigned.isEmpty()) {
      lastAssigned = clock.instant();
    } else if (clock.instant().isBefore(lastAssigned.plus(REBALANCE))) {
      return;
    }
    Set<String> prefixes =
        assigned.stream()
            .filter(partition -> partition.number() == 0)
            .flatMap(partition -> ControlRecords.prefix(partition.topic()).stream())
            .collect(Collectors.toCollection(HashSet::new));
    if (!assigned.isEmpty() && started().intake().metForeign()) {
      prefixes.add(ForeignEpochs.PREFIX);
    }
    for (String prefix : List.copyOf(appliers.keySet())) {
      if (!prefixes.contains(prefix)) {
        requireNonNull(appliers.remove(prefix)).stop();
      }
    }
    prefixes.forEach(
        prefix ->
            appliers.computeIfAbsent(
                prefix, key -> new Applier(started().config(), key, deadLetters(key)).start()));
  }

  private void throwIfFailed(String prefix, Applier applier) {
    try {
      applier.throwIfFailed();
    } catch (SluiceException e) {
      if (prefix.equals(ForeignEpochs.PREFIX) && !e.retriable()) {
        OffsetChanges.unstageForeign(started().target().get(), started().config().name());
      }
      throw e;
    }
  }

  private void reject(SinkRecord record, RuntimeException cause) {
    new ConnectDeadLetters(
            context.errantRecordReporter(),
            Conversion.ofValues(started().config().settings()),
            ForeignEpochs.PREFIX)
        .sendNow(record, cause);
  }

  private Optional<DeadLetters> deadLetters(String prefix) {
    return started().config().keepsDeadLetters()
        ? Optional.of(
            new ConnectDeadLetters(
                context.errantRecordReporter(),
                Conversion.ofValues(started().config().settings()),
                prefix))
        : Optional.empty();
  }

  private Started started() {
    return requireNonNull(started);
  }
}
