package io.pgsluice.cli.plan;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.connect.Validation;
import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Requests;
import io.pgsluice.cli.pipeline.Secrets;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.source.config.SourceConfig;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares one pipeline's file with the cluster and the source. It changes nothing. */
public final class Planner {
  private final Declared declared;
  private final Deployment deployment;
  private final Access access;
  private final Map<Side, Plan.Live> live = new EnumMap<>(Side.class);
  private final List<String> problems = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  private Planner(Declared declared, ConnectClient connect, Access access) {
    this.declared = declared;
    this.deployment = new Deployment(connect, declared.pipeline().name());
    this.access = access;
  }

  public static List<Plan> plan(List<Declared> pipelines, ConnectClient connect, Access access) {
    if (pipelines.size() > 1 && !access.given().isEmpty()) {
      throw Refusal.badInput(
          "--source-dsn and --target-dsn are for one pipeline, and the files have "
              + pipelines.size()
              + ". Take them one at a time");
    }
    List<Plan> plans =
        pipelines.stream().map(declared -> new Planner(declared, connect, access).plan()).toList();
    for (int i = 0; i < plans.size(); i++) {
      Plan plan = plans.get(i);
      plan.problems()
          .addAll(
              clashes(
                  plan.wanted().pipeline(),
                  plans.subList(0, i).stream().map(earlier -> earlier.wanted().pipeline())));
    }
    return plans;
  }

  private Plan plan() {
    Stream.of(Side.values()).forEach(this::find);
    Pipeline own = declared.pipeline();
    Pipeline before = new Pipeline(own.name(), liveConfig(Side.SOURCE), liveConfig(Side.SINK));
    Map<String, String> source = Requests.carried(before.source(), own.source());
    own.source()
        .forEach(
            (key, value) -> {
              if (!value.equals(source.get(key))
                  && key.endsWith(SourceConfig.READ_GENERATION.name())) {
                warnings.add(
                    key
                        + " has been raised to "
                        + source.get(key)
                        + " since, and stays there. Only a higher one reads again");
              }
            });
    // One that is only being stopped or paused may well be broken.
    boolean starts = declared.state() == State.RUNNING;
    if (starts || !source.equals(before.source())) {
      note(Side.SOURCE, deployment.validate(source, key -> !own.source().containsKey(key)));
    }
    if (starts || !own.sink().equals(before.sink())) {
      note(Side.SINK, deployment.connect().validate(own.sink()));
    }
    Pipeline wanted = own.with(Side.SOURCE, source);
    if (before.source().isEmpty()
        || !before.sourceConfig().prefix().equals(wanted.sourceConfig().prefix())) {
      problems.addAll(clashes(wanted, deployment.others()));
    }
    if (!before.sink().isEmpty()
        && before.sinkConfig().mirrors() != wanted.sinkConfig().mirrors()) {
      problems.add("A target cannot change its layout. Use a new pipeline, and another database");
    }
    List<StreamPlan> streams =
        new StreamPlanner(declared, deployment, access, problems, warnings).streams(before, wanted);
    return new Plan(
        new Declared(wanted, declared.state(), declared.require(), declared.ofStreams()),
        live,
        Stream.of(Side.values()).flatMap(side -> changes(side, wanted)).toList(),
        streams,
        problems,
        warnings);
  }

  /** The sink of prefix {@code shop} would take the topics of {@code shop.eu} too. */
  private static List<String> clashes(Pipeline pipeline, Stream<Pipeline> others) {
    String own = pipeline.sourceConfig().prefix() + ".";
    return others
        .filter(
            other -> {
              String theirs = other.sourceConfig().prefix() + ".";
              return own.startsWith(theirs) || theirs.startsWith(own);
            })
        .map(
            other ->
                other.name()
                    + " has topic.prefix "
                    + other.sourceConfig().prefix()
                    + ", so the two would share topics. Give each pipeline its own, or delete that"
                    + " one first")
        .toList();
  }

  private void find(Side side) {
    deployment
        .config(side)
        .ifPresent(
            config -> {
              live.put(
                  side,
                  new Plan.Live(
                      config, deployment.status(side).map(State::of).orElse(State.RUNNING)));
              if (!side.runs(config)) {
                problems.add(
                    "Connector "
                        + side.connectorOf(deployment.name())
                        + " exists, and is not pgsluice's. Give the pipeline another name");
              }
            });
  }

  private Map<String, String> liveConfig(Side side) {
    return Optional.ofNullable(live.get(side))
        .map(Plan.Live::config)
        .filter(side::runs)
        .orElse(Map.of());
  }

  private void note(Side side, Validation validation) {
    validation
        .messages()
        .forEach(text -> problems.add(side.connectorOf(deployment.name()) + " " + text));
    warnings.addAll(validation.warnings());
    if (!validation.remark(Checkup.SCRIPT).isEmpty() && !validation.problems().isEmpty()) {
      warnings.add("pgsluice check --script prints the administrator's script");
    }
  }

  private Stream<Plan.Difference> changes(Side side, Pipeline wanted) {
    Map<String, String> before = liveConfig(side);
    Map<String, String> after = wanted.config(side);
    Stream<Plan.Difference> settings =
        Stream.concat(before.keySet().stream(), after.keySet().stream())
            .distinct()
            .sorted()
            .filter(key -> !Objects.equals(before.get(key), after.get(key)))
            .map(
                key ->
                    new Plan.Difference(
                        wanted.connector(side), key, shown(before, key), shown(after, key)));
    return Stream.concat(
        settings,
        Stream.ofNullable(live.get(side))
            .filter(connector -> connector.state() != declared.state())
            .map(
                connector ->
                    new Plan.Difference(
                        wanted.connector(side),
                        "state",
                        Words.of(connector.state()),
                        Words.of(declared.state()))));
  }

  private static @Nullable String shown(Map<String, String> config, String key) {
    String value = config.get(key);
    return value == null ? null : Secrets.shown(key, value);
  }
}
