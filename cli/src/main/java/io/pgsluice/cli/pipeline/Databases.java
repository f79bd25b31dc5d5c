package io.pgsluice.cli.pipeline;

import io.pgsluice.catalog.Description;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.config.Spelling;
import io.pgsluice.config.TablePattern;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.table.SourceTable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A pipeline's two databases, each opened when it is first needed. */
public final class Databases implements AutoCloseable {
  private final Pipeline pipeline;
  private final Deployment deployment;
  private final Access access;
  private final String prefix;
  private final Map<Side, Session> sessions = new ConcurrentHashMap<>();

  public Databases(Pipeline pipeline, Deployment deployment, Access access) {
    this.pipeline = pipeline;
    this.deployment = deployment;
    this.access = access;
    this.prefix = pipeline.sourceConfig().prefix();
  }

  /** With the key itself, where the pipeline has a reference to it. */
  public MaskSettings masks() {
    Map<String, String> config = new HashMap<>(pipeline.source());
    try {
      config.computeIfPresent(
          MaskSettings.KEY.name(), (name, value) -> access.secrets().resolve(value));
    } catch (Refusal e) {
      throw Refusal.badInput("Its masks need mask.key: " + e.reason() + ".");
    }
    return pipeline.with(Side.SOURCE, config).sourceConfig().masks();
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  public Session source() {
    return session(Side.SOURCE);
  }

  public Session target() {
    return session(Side.SINK);
  }

  /** One thread at a time for each side. */
  public Session session(Side side) {
    Session session = sessions.get(side);
    if (session == null || session.closed()) {
      session = access.open(pipeline, side);
      sessions.put(side, session);
    }
    return session;
  }

  /** The tables that the source selects now. */
  public List<SourceTable> streams() {
    return streams(pipeline);
  }

  /** Those that it would select with other settings. */
  public List<SourceTable> streams(Pipeline settings) {
    SourceConfig config = settings.sourceConfig();
    // Only the source knows which columns were renamed since, or came after its masks.
    return Publisher.preview(
            source(),
            config,
            deployment.resumePoint().map(ResumePoint::restrictions).orElse(List.of()))
        .stream()
        .filter(table -> !table.name().equals(Description.TABLE))
        .sorted(Comparator.comparing(table -> table.name().toString()))
        .toList();
  }

  /** Those that the patterns name, or all if there are none. */
  public List<SourceTable> streams(List<TablePattern> patterns) {
    List<SourceTable> all = streams();
    for (TablePattern pattern : patterns) {
      if (all.stream().noneMatch(table -> pattern.matches(table.name()))) {

        throw Refusal.badInput(
            pipeline.name()
                + " has no stream "
                + pattern
                + "."
                + Spelling.suggestion(
                    pattern.qualified(),
                    all.stream().map(table -> table.name().toString()).toList()));
      }
    }
    return all.stream()
        .filter(
            table ->
                patterns.isEmpty()
                    || patterns.stream().anyMatch(pattern -> pattern.matches(table.name())))
        .toList();
  }

  public Copy copy() {
    return new Copy(target(), pipeline.connector(Side.SINK), prefix);
  }

  /** A position past every transaction that has committed, and that the log is sure to reach. */
  Lsn logEnd() {
    // Taking a transaction id puts a commit behind the position.
    return Lsn.parse(
        source()
            .text(
                source().standby()
                    ? "select pg_last_wal_replay_lsn()::text"
                    : "select pg_current_wal_insert_lsn()::text, pg_current_xact_id()"));
  }

  @Override
  public void close() {
    sessions.values().forEach(Session::close);
  }
}
