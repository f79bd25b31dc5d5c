package io.pgsluice.cli.pipeline;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.emit.Outbox;
import io.pgsluice.source.order.ResumePoint;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** What is asked of a running pipeline. Each has a form in the pipeline's file too. */
public record Operations(Deployment deployment, Databases databases) {
  /** Of all tables, if none is named. Returns the time from which a sync counts. */
  public Instant sync(List<TableName> tables) {
    Pipeline pipeline = deployment.pipeline();
    Instant at = deployment.connect().now().truncatedTo(ChronoUnit.MILLIS);
    deployment.ask(
        tables.isEmpty()
            ? Requests.syncingAll(pipeline, at)
            : Requests.setting(pipeline, tables, SyncSettings.AT, at.toString()));
    return at;
  }

  public void read(List<TableName> tables) {
    deployment.ask(Requests.reading(deployment.pipeline(), tables));
  }

  public void pause(List<TableName> tables) {
    deployment.ask(Requests.setting(deployment.pipeline(), tables, SyncSettings.PAUSED, "true"));
  }

  public void resume(List<TableName> tables) {
    deployment.ask(Requests.unpausing(deployment.pipeline(), tables));
  }

  /** Starts the source over, which also mends a lost slot. */
  public void reset() {
    startOver();
    resume();
  }

  /**
   * A pipeline can be operated from a machine that cannot reach its target, whose seal holds either
   * way.
   */
  public void refuseIfCutOver() {
    boolean sealed;
    try {
      sealed = databases.pipeline().sinkConfig().mirrors() && databases.copy().sealed();
    } catch (Refusal | SluiceException unreachable) {
      return;
    }
    if (sealed) {
      throw Refusal.found(
          deployment.name()
              + " is cut over. To remove what is left of it, run: pgsluice delete "
              + deployment.name());
    }
  }

  public void resume() {
    deployment.move(State.RUNNING, Side.values());
    deployment.restartFailed();
  }

  /** Stops the source, and has it read everything when it next runs. */
  void startOver() {
    SourceConfig config = databases.pipeline().sourceConfig();
    String source = Side.SOURCE.connectorOf(deployment.name());
    deployment.move(State.STOPPED, Side.SOURCE);
    // What it remembers of masks, excluded columns and filters keeps values from being sent.
    Optional<ResumePoint> stored = readableOffset();
    if (config.masks().any() || stored.filter(this::remembersAnything).isPresent()) {
      stored.ifPresent(
          point ->
              deployment
                  .connect()
                  .alterOffset(
                      source,
                      Outbox.sourcePartition(config.prefix()),
                      point.startingOver().toOffset()));
    } else {
      deployment.connect().resetOffsets(source);
    }
  }

  private boolean remembersAnything(ResumePoint point) {
    return !point.restrictions().isEmpty() || !deployment.storedOffsets().marked().isEmpty();
  }

  /** A reset is also the remedy for an offset that is damaged. */
  private Optional<ResumePoint> readableOffset() {
    try {
      return deployment.resumePoint();
    } catch (SluiceException damaged) {
      if (databases.pipeline().sourceConfig().masks().any()) {
        throw damaged;
      }
      return Optional.empty();
    }
  }
}
