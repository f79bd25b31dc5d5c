package io.pgsluice.cli.plan;

import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.document.Guarantee;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.failure.Names;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.Finding;
import io.pgsluice.source.table.MaskMemory;
import io.pgsluice.source.table.Restriction;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans a pipeline's streams from a look at its source, and adds what it finds to the plan's lists.
 */
record StreamPlanner(
    Declared declared,
    Deployment deployment,
    Access access,
    List<String> problems,
    List<String> warnings) {
  /** A table that is in place follows these only when it is read again. */
  private static final List<Setting<?>> NAMING =
      List.of(SinkConfig.TARGET_SCHEMA, SinkConfig.TARGET_TABLE, SinkConfig.NAMING);

  List<StreamPlan> streams(Pipeline before, Pipeline wanted) {
    try (Databases databases = new Databases(wanted, deployment, access)) {
      List<SourceTable> tables = databases.streams();
      Map<TableName, SourceTable> had =
          before.source().isEmpty()
              ? Map.of()
              : (before.source().equals(wanted.source()) ? tables : databases.streams(before))
                  .stream().collect(Collectors.toMap(SourceTable::name, table -> table));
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
      try {
        problems.addAll(Clashes.of(databases, tables));
      } catch (SluiceException e) {
        warnings.add("The target's tables were not checked: " + e.reason());
      }
      Optional<String> startsOver =
          before.source().isEmpty() ? Optional.empty() : startsOver(before, wanted);
      SinkConfig sinkBefore = before.sinkConfig();
      SinkConfig sink = wanted.sinkConfig();
      return tables.stream()
          .map(
              table -> {
                SourceTable earlier = had.get(table.name());
                String reads =
                    startsOver
                        .or(() -> reads(earlier, table))
                        .or(() -> rekeyed(before, wanted, table))
                        .orElse(null);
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
    warnOfMasks(table);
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

  /** Validation knows nothing of what the source remembers. */
  private void warnOfMasks(SourceTable table) {
    MaskMemory memory =
        Optional.ofNullable(table.selection().restriction()).map(Restriction::masks).orElse(null);
    if (memory == null) {
      return;
    }
    if (!memory.setFor().equals(table.name())) {
      warnings.add(memory.setFor() + " is named " + table.name() + " now. Write that in its masks");
    }
    table.columns().stream()
        .filter(
            column ->
                !memory.names().getOrDefault(column.number(), column.name()).equals(column.name()))
        .forEach(
            column ->
                warnings.add(
                    "Column "
                        + memory.names().get(column.number())
                        + " of "
                        + table.name()
                        + " is named "
                        + column.name()
                        + " now. Write that in its mask"));
    List<String> withheld = table.selection().masking().withheld();
    if (!withheld.isEmpty()) {
      warnings.add(
          "These columns of "
              + table.name()
              + " are not sent until they have a mask, which may be none: "
              + Names.listed(withheld));
    }
    table.findings().stream()
        .map(Finding::text)
        .filter(text -> problems.stream().noneMatch(known -> known.contains(text)))
        .forEach(warnings::add);
  }

  /** Only the worker knows what a reference stands for. */
  private static Optional<String> rekeyed(Pipeline before, Pipeline wanted, SourceTable table) {
    return !Objects.equals(
                before.source().get(MaskSettings.KEY.name()),
                wanted.source().get(MaskSettings.KEY.name()))
            && table.selection().masking().columns().stream()
                .anyMatch(column -> column.mask().rule().needsKey())
        ? Optional.of("read again with other masked values, if the new maskKey is another key")
        : Optional.empty();
  }
}
