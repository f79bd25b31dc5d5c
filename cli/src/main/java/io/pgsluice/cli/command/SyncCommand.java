package io.pgsluice.cli.command;

import static java.util.Objects.requireNonNull;

import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Progress;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.table.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "sync",
    description = "Starts a sync of the incremental and full_refresh streams now.",
    footer = "  pgsluice sync shop --wait && dbt run")
final class SyncCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private StreamOptions streams = new StreamOptions();

  @Option(
      names = "--wait",
      description =
          "Returns once the target has those syncs, and all that the cdc streams have had until"
              + " now.")
  private boolean waits;

  @Mixin private TimeoutOption timeout = new TimeoutOption();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    return pipeline.with(
        terminal,
        timeout.longest(),
        progress -> {
          progress.operations().refuseIfCutOver();
          Pipeline running = progress.databases().pipeline();
          progress.deployment().requireRunning();
          if (streams.all()
              && !waits
              && Stream.of(SyncSettings.Mode.INCREMENTAL, SyncSettings.Mode.FULL_REFRESH)
                  .anyMatch(
                      mode ->
                          running.sourceConfig().settings().anywhere(SyncSettings.SYNC, mode))) {
            progress.operations().sync(List.of());
            return output.done(terminal, running.name(), List.of("Asked for a sync"));
          }
          return output.done(terminal, running.name(), sync(progress));
        });
  }

  private List<String> sync(Progress progress) {
    Map<Boolean, List<TableName>> byLog =
        streams.tables(progress).stream()
            .filter(table -> !table.selection().paused())
            .collect(
                Collectors.partitioningBy(
                    SourceTable::followsLog,
                    Collectors.mapping(SourceTable::name, Collectors.toList())));
    List<TableName> synced = requireNonNull(byLog.get(false));
    List<TableName> logged = requireNonNull(byLog.get(true));
    if (synced.isEmpty() && (logged.isEmpty() || !waits)) {
      throw Refusal.found(
          logged.isEmpty()
              ? "No such stream is running. Resume it first"
              : "These streams follow the log, and have no syncs. --wait waits for what they have"
                  + " had until now, and reset reads them again");
    }
    List<String> done = new ArrayList<>();
    if (!synced.isEmpty()) {
      Instant at = progress.operations().sync(streams.all() ? List.of() : synced);
      if (!waits) {
        return List.of("Asked for a sync of " + Words.count(synced.size(), "table"));
      }
      progress.synced(synced, at).stream()
          .filter(sync -> sync.rows() != null)
          .forEach(
              sync ->
                  done.add(
                      "Synced "
                          + sync.table()
                          + ": "
                          + Words.count(requireNonNull(sync.rows()), "row")
                          + " in "
                          + Words.seconds(sync.seconds())));
    }
    if (!logged.isEmpty()) {
      Lsn reached = progress.catchUp().lsn();
      progress.loaded(logged);
      done.add("The target has all changes up to " + reached);
    }
    return done;
  }
}
