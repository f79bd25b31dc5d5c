package io.pgsluice.cli.cutover;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Patience;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Progress;
import io.pgsluice.cli.pipeline.Removal;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.plan.Plan;
import io.pgsluice.cli.plan.Planner;
import io.pgsluice.cli.plan.Rollout;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.cli.verify.Comparison;
import io.pgsluice.cli.verify.Verifier;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.sink.ledger.Fence;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.slot.Slot;
import io.pgsluice.source.table.Shape;
import io.pgsluice.source.table.SourceTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a mirror's target the primary. Until the fence is sealed nothing is decided, and the
 * pipeline runs on.
 */
public final class Cutover {
  /**
   * What the user has decided.
   *
   * @param stopWrites returns once they have stopped; empty for a rehearsal
   */
  public record Terms(
      Set<Blocker.Kind> acknowledged,
      boolean verifies,
      boolean reverses,
      Optional<Runnable> stopWrites) {}

  /**
   * How it went.
   *
   * @param safe whether the application can go on at the target
   * @param lsn the target has all that was committed before it
   * @param stoppedSeconds from the stop of writes to that answer
   */
  public record Outcome(
      String name,
      boolean safe,
      List<Blocker> blockers,
      @Nullable String lsn,
      @Nullable Double stoppedSeconds,
      @Nullable String wayBack) {
    public boolean blocked() {
      return blockers.stream().anyMatch(blocker -> !blocker.acknowledged());
    }
  }

  private final Progress progress;
  private final Databases databases;
  private final Pipeline pipeline;
  private final Access access;
  private final Terms terms;
  private final Drain drain;
  private boolean mayHaveSealed;
  private final Verifier verifier;

  public Cutover(Progress progress, Access access, Terms terms) {
    this.progress = progress;
    this.databases = progress.databases();
    this.pipeline = databases.pipeline();
    this.access = access;
    this.terms = terms;
    this.drain = new Drain(progress);
    this.verifier = new Verifier(progress, false);
  }

  public Outcome run() {
    requireMirror();
    Optional<Plan> wayBack = terms.reverses() ? Optional.of(planWayBack()) : Optional.empty();
    drain.catchUp();
    int alterations = drain.alterations();
    List<SourceTable> tables = databases.streams();
    List<Blocker> blockers = new ArrayList<>(inspect(tables));
    List<Blocker> differences = unsafe(blockers).blocked() ? List.of() : verify(tables);
    blockers.addAll(differences);
    if (unsafe(blockers).blocked() || terms.stopWrites().isEmpty()) {
      return unsafe(blockers);
    }
    progress.tell().accept("Analyzing the target");
    databases.target().execute("analyze");
    drain.catchUp();
    long stopped = System.nanoTime();
    terms.stopWrites().orElseThrow().run();
    progress.tell().accept("Waiting for the last writes");
    Position quiet = drain.untilQuiet();
    List<SourceTable> now = drain.alterations() == alterations ? tables : databases.streams();
    List<Blocker> reshaped = reshaped(tables, now);
    blockers =
        Stream.of(inspect(now), differences, reshaped.isEmpty() ? unequalAtRest() : reshaped)
            .flatMap(List::stream)
            .toList();
    if (unsafe(blockers).blocked()) {
      return unsafe(blockers);
    }
    seal(quiet);
    wayBack.ifPresent(plan -> startWayBack(plan, now));
    return new Outcome(
        pipeline.name(),
        true,
        blockers,
        quiet.lsn().toString(),
        (System.nanoTime() - stopped) / 1e9,
        wayBack.map(Plan::name).orElse(null));
  }

  /**
   * Harmless: the old server keeps no WAL for a pipeline that cannot go on. Returns what it did.
   */
  public List<String> standDown() {
    progress.deployment().move(State.STOPPED, Side.values());
    return new Removal(progress.deployment(), databases).retire();
  }

  /** After a failure. If so, only the target can tell. */
  public boolean mayHaveSealed() {
    return mayHaveSealed;
  }

  private void requireMirror() {
    if (!pipeline.sinkConfig().mirrors()) {
      throw Refusal.badInput(
          "Only a mirror can be cut over to, and " + pipeline.name() + " is a warehouse");
    }
    progress.operations().refuseIfCutOver();
    progress.deployment().requireRunning();
    SourceConfig config = pipeline.sourceConfig();
    if (databases.source().standby()
        || Slot.find(databases.source(), config.slot()).filter(Slot::usableHere).isEmpty()) {
      throw Refusal.found(
          "The source's server is a standby, or has no slot "
              + config.slot()
              + ". A cutover takes a pipeline that streams from the primary");
    }
  }

  private Plan planWayBack() {
    Plan plan =
        Planner.plan(
                List.of(WayBack.of(pipeline)), progress.deployment().connect(), access.turned())
            .get(0);
    List<String> problems =
        plan.live().isEmpty()
            ? plan.problems()
            : List.of(
                "It exists, and would send the rows back that it has seen arrive. Run: pgsluice"
                    + " delete "
                    + plan.name());
    if (!problems.isEmpty()) {
      throw Refusal.found(
          "The way back, " + plan.name() + ", cannot start:\n" + String.join("\n", problems));
    }
    return plan;
  }

  private List<Blocker> inspect(List<SourceTable> tables) {
    return new Inspection(databases, terms.acknowledged()).of(tables);
  }

  private List<Blocker> verify(List<SourceTable> tables) {
    if (!terms.verifies()) {
      return List.of();
    }
    progress.tell().accept("Verifying " + Words.count(tables.size(), "table"));
    return verifier.compare(tables).stream()
        .filter(one -> one.result() != Comparison.Result.EQUAL)
        .map(
            one ->
                blocker(
                    Blocker.Kind.DIFFERENCES,
                    one.table()
                        + ": "
                        + one.said()
                        + (one.reason() == null ? ". verify --repair mends them." : "")))
        .toList();
  }

  private List<Blocker> unequalAtRest() {
    return verifier.unequalAtRest().stream()
        .map(
            table ->
                blocker(
                    Blocker.Kind.DIFFERENCES,
                    table
                        + ": its rows that kept changing differ, or were too many to compare now."
                        + " Run verify."))
        .toList();
  }

  /** The source may not have noticed yet that such a table needs a read. */
  private List<Blocker> reshaped(List<SourceTable> before, List<SourceTable> now) {
    Set<Shape> shapes = before.stream().map(SourceTable::shape).collect(Collectors.toSet());
    return now.stream()
        .filter(table -> !shapes.contains(table.shape()))
        .map(
            table ->
                blocker(
                    Blocker.Kind.SCHEMA_CHANGES,
                    table.name()
                        + " was made, altered or truncated during the cutover. Run it again."))
        .toList();
  }

  /**
   * Behind the lock no epoch is under way, so the sequences are past every row that the target will
   * ever get.
   */
  private void seal(Position quiet) {
    Fence fence = databases.copy().fence();
    fence
        .session()
        .transaction(
            () -> {
              if (Drain.rowsBetween(quiet, fence.lock())) {
                throw Refusal.found(
                    "Writes have not stopped: more rows have arrived. Nothing is sealed");
              }
              int sequences = Sequences.set(databases);
              fence.seal();
              mayHaveSealed = true;
              progress.tell().accept("Set " + Words.count(sequences, "sequence"));
              return sequences;
            });
  }

  /** Its slot must be there before the application's first write, and not before our last. */
  private void startWayBack(Plan plan, List<SourceTable> tables) {
    Deployment back = new Deployment(progress.deployment().connect(), plan.name());
    try (Databases turned = new Databases(plan.wanted().pipeline(), back, access.turned())) {
      Rollout.apply(progress.deployment().connect(), List.of(plan));
      new Progress(back, turned, new Patience(Duration.ofMinutes(2)), progress.tell())
          .loaded(tables.stream().map(SourceTable::name).toList());
    } catch (Refusal | SluiceException | ConnectClient.Failure e) {
      throw Refusal.found(
          "The target is sealed and has every row, but the way back is not running. "
              + e.getMessage()
              + "\nMend "
              + plan.name()
              + " before the application writes, or delete it and go on without. Then run: pgsluice"
              + " delete "
              + pipeline.name());
    }
  }

  private Blocker blocker(Blocker.Kind kind, String text) {
    return new Blocker(kind, text, terms.acknowledged().contains(kind));
  }

  private Outcome unsafe(List<Blocker> blockers) {
    return new Outcome(pipeline.name(), false, blockers, null, null, null);
  }
}
