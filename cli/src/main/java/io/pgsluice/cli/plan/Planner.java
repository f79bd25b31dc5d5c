package io.pgsluice.cli.plan;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.connect.Validation;
import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.document.Guarantee;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Requests;
import io.pgsluice.cli.pipeline.Secrets;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares one pipeline's file with the cluster and the source. It changes nothing. */
public final class Planner {
  /** A table that is in place follows these only when it is read again. */
  private static final List<Setting<?>> NAMING =
      List.of(SinkConfig.TARGET_SCHEMA, SinkConfig.TARGET_TABLE, SinkConfig.NAMING);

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
    Map<String, String> byPrefix = new HashMap<>();
    for (Plan plan : plans) {
      String prefix = plan.wanted().pipeline().sourceConfig().prefix();
      Optional.ofNullable(byPrefix.putIfAbsent(prefix, plan.name()))
          .ifPresent(
              other ->
                  plan.problems()
                      .add(other + " has topic.prefix " + prefix + " too. Give each its own"));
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
    if (before.source().isEmpty() && !wanted.sourceConfig().prefix().equals(wanted.name())) {
      deployment
          .others()
          .filter(other -> other.sourceConfig().prefix().equals(wanted.sourceConfig().prefix()))
          .forEach(
              other ->
                  problems.add(
                      other.name()
                          + " has this topic.prefix. Give each pipeline its own, or delete that one"
                          + " first"));
    }
    if (!before.sink().isEmpty()
        && before.sinkConfig().mirrors() != wanted.sinkConfig().mirrors()) {
      problems.add("A target cannot change its layout. Use a new pipeline, and another database");
    }
    List<StreamPlan> streams = streams(before, wanted);
    return new Plan(
        new Declared(wanted, declared.state(), declared.require(), declared.ofStreams()),
        live,
        Stream.of(Side.values()).flatMap(side -> changes(side, wanted)).toList(),
        streams,
        problems,
        warnings);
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

  private List<StreamPlan> streams(Pipeline before, Pipeline wanted) {
    try (Databases databases = new Databases(wanted, deployment, access)) {
      Map<TableName, SourceTable> had =
          before.source().isEmpty()
              ? Map.of()
              : databases.streams(before).stream()
                  .collect(Collectors.toMap(SourceTable::name, table -> table));
      List<SourceTable> tables = databases.streams();
      if (tables.isEmpty()) {
        warnings.add("No table matches its streams yet");
      }
      Set<TableName> kept = tables.stream().map(SourceTable::name).collect(Collectors.toSet());
      had.keySet().stream()
          .filter(name -> !kept.contains(name))
          .map(name -> name + " is no longer replicated. Its table stays on the target")
          .sorted()
          .forEach(warnings::add);
      tables.stream()
          .filter(
              table ->
                  table.followsLog()
                      && table.problem() == null
                      && !table.withoutIdentity().isEmpty())
          .forEach(
              table ->
                  warnings.add(
                      table.name()
                          + " has no key, so the source gives it REPLICA IDENTITY FULL, which"
                          + " stays"));
      problems.addAll(Clashes.of(databases, tables));
      Optional<String> startsOver =
          before.source().isEmpty() ? Optional.empty() : startsOver(before, wanted);
      SinkConfig sinkBefore = before.sinkConfig();
      SinkConfig sink = wanted.sinkConfig();
      return tables.stream()
          .map(
              table -> {
                SourceTable earlier = had.get(table.name());
                String reads = startsOver.or(() -> reads(earlier, table)).orElse(null);
                if (earlier != null && !before.sink().isEmpty()) {
                  compareWriting(earlier, sinkBefore, table, sink, reads != null);
                }
                return judged(table, sink, reads);
              })
          .toList();
    } catch (Refusal | SluiceException e) {
      warnings.add("Its streams are not listed. " + e.getMessage());
      if (problems.isEmpty()
          && StreamPlan.weakest(wanted.sourceConfig().settings())
              .below(declared.highestRequired())) {
        problems.add(
            "Only a look at the source can tell whether its streams are "
                + declared.highestRequired()
                + ". Pass "
                + Access.option(Side.SOURCE)
                + ", or lower delivery.require");
      }
      return List.of();
    }
  }

  private StreamPlan judged(SourceTable table, SinkConfig sink, @Nullable String reads) {
    StreamPlan stream = StreamPlan.of(table, sink, reads);
    StreamPlan.writing(table, sink)
        .problem()
        .ifPresent(problem -> problems.add(table.name() + ": " + problem));
    Guarantee required = declared.requiredOf(table.name());
    if (stream.guarantee().below(required)) {
      problems.add(
          table.name()
              + " is "
              + stream.guarantee()
              + ", and "
              + required
              + " is required: "
              + stream.reason()
              + ". Read it in another way, or give its stream a lower require");
    }
    return stream;
  }

  private Optional<String> startsOver(Pipeline before, Pipeline wanted) {
    SourceConfig old = before.sourceConfig();
    SourceConfig next = wanted.sourceConfig();
    if (!old.prefix().equals(next.prefix())
        || (old.followsLog() && next.followsLog() && !old.slot().equals(next.slot()))) {
      problems.add(
          "A new topic.prefix or slot would leave slot "
              + old.slot()
              + " behind, and the target's tables with the old pipeline. Keep "
              + old.prefix()
              + " and that slot, or delete the pipeline first");
    }
    if (!Objects.equals(
        before.source().get(Settings.DSN.name()), wanted.source().get(Settings.DSN.name()))) {
      warnings.add(
          "If the new dsn is another server, and no promoted standby, the source fails until you"
              + " run: pgsluice reset "
              + wanted.name());
    }
    if (!Objects.equals(
        before.sink().get(Settings.DSN.name()), wanted.sink().get(Settings.DSN.name()))) {
      warnings.add(
          "If the sink's new dsn is another database, it gets what the topics still hold. To fill"
              + " it anew, run: pgsluice reset "
              + wanted.name());
    }
    return old.followsLog() == next.followsLog()
        ? Optional.empty()
        : Optional.of(
            "read again, since the source "
                + (next.followsLog() ? "begins" : "ceases")
                + " to follow the log");
  }

  private static Optional<String> reads(@Nullable SourceTable earlier, SourceTable table) {
    if (earlier == null) {
      return table.selection().skipsFirstRead()
          ? Optional.empty()
          : Optional.of("read for the first time");
    }
    if (earlier.selection().generation() != table.selection().generation()) {
      return Optional.of("read again, since its readGeneration changes");
    }
    if (!earlier.shape().terms().equals(table.shape().terms())
        || !earlier.selection().kept().equals(table.selection().kept())
        || !earlier.selection().key().equals(table.selection().key())) {
      return Optional.of(
          "read again, since its sync, cursor, key, filter, columns, masks or decimals change");
    }
    return earlier.selection().paused() && !table.selection().paused() && table.followsLog()
        ? Optional.of("read again if it missed a change while it was paused")
        : Optional.empty();
  }

  private void compareWriting(
      SourceTable earlier, SinkConfig before, SourceTable table, SinkConfig after, boolean reads) {
    TableName name = table.name();
    boolean renamed =
        NAMING.stream()
            .anyMatch(
                setting ->
                    !before
                        .settings()
                        .get(setting, name)
                        .equals(after.settings().get(setting, name)));
    if (renamed && !reads) {
      warnings.add(
          name
              + " keeps its name on the target until it is read again. Raise its readGeneration"
              + " too");
    }
    if (!renamed
        && StreamPlan.writing(earlier, before).appends()
            != StreamPlan.writing(table, after).appends()) {
      warnings.add(
          name
              + " changes to or from append, so it waits until you drop its table on the target and"
              + " raise its readGeneration");
    }
  }
}
