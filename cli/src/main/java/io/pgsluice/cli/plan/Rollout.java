package io.pgsluice.cli.plan;

import static java.util.stream.Collectors.joining;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Refusal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Carries out plans: all of them, or none. */
public final class Rollout {
  private final ConnectClient connect;

  /** Latest first. Each is noted before its step, whose reply may be lost. */
  private final Deque<Map.Entry<String, Runnable>> undo = new ArrayDeque<>();

  private final List<String> started = new ArrayList<>();

  private Rollout(ConnectClient connect) {
    this.connect = connect;
  }

  /**
   * New connectors come first and stopped, so that they have made nothing if a later step fails.
   */
  public static void apply(ConnectClient connect, List<Plan> plans) {
    Rollout rollout = new Rollout(connect);
    try {
      plans.forEach(rollout::create);
      plans.forEach(rollout::update);
      plans.forEach(rollout::move);
    } catch (ConnectClient.Failure | Refusal e) {
      throw Refusal.unanswered(
          e.getMessage()
              + "\n"
              + rollout.restore()
              + rollout.started.stream()
                  .map(
                      name ->
                          "\n"
                              + name
                              + " had started, and may have left a slot that holds WAL. Apply"
                              + " again, or run: pgsluice delete "
                              + name
                              + " -f FILE")
                  .collect(joining()));
    }
  }

  private void create(Plan plan) {
    Pipeline wanted = plan.wanted().pipeline();
    for (Side side : Side.values()) {
      if (!plan.live().containsKey(side)) {
        Deployment deployment = new Deployment(connect, plan.name());
        step(
            wanted.connector(side),
            () -> connect.createStopped(wanted.connector(side), wanted.config(side)),
            () ->
                deployment
                    .config(side)
                    .filter(wanted.config(side)::equals)
                    .ifPresent(ours -> connect.delete(wanted.connector(side))));
      }
    }
  }

  /** The sink is ready for what the source sends next. */
  private void update(Plan plan) {
    Pipeline wanted = plan.wanted().pipeline();
    for (Side side : List.of(Side.SINK, Side.SOURCE)) {
      Plan.Live live = plan.live().get(side);
      String connector = wanted.connector(side);
      if (live != null && !live.config().equals(wanted.config(side))) {
        step(
            connector,
            () -> connect.update(connector, wanted.config(side)),
            () ->
                connect
                    .config(connector)
                    .filter(now -> !now.equals(live.config()))
                    .ifPresent(changed -> connect.update(connector, live.config())));
      }
    }
  }

  private void move(Plan plan) {
    Deployment deployment = new Deployment(connect, plan.name());
    for (Side side : List.of(Side.SINK, Side.SOURCE)) {
      State was =
          Optional.ofNullable(plan.live().get(side)).map(Plan.Live::state).orElse(State.STOPPED);
      if (was != plan.wanted().state()) {
        if (side == Side.SOURCE && !plan.live().containsKey(side)) {
          started.add(plan.name());
        }
        step(
            side.connectorOf(plan.name()),
            () -> deployment.move(plan.wanted().state(), side),
            () -> deployment.move(was, side));
      }
    }
  }

  private void step(String connector, Runnable change, Runnable back) {
    undo.push(Map.entry(connector, back));
    change.run();
  }

  private String restore() {
    Set<String> left = new TreeSet<>();
    for (Map.Entry<String, Runnable> step : undo) {
      try {
        step.getValue().run();
      } catch (ConnectClient.Failure | Refusal e) {
        left.add(step.getKey());
      }
    }
    return left.isEmpty()
        ? "Nothing is applied: all connectors are as they were."
        : "These could not be put back: "
            + String.join(", ", left)
            + ". Once the worker answers, apply this file or the one before.";
  }
}
