package io.pgsluice.cli.command;

import io.pgsluice.cli.pipeline.Progress;
import io.pgsluice.config.TablePattern;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Which of a pipeline's tables. */
final class StreamOptions {
  @Option(
      names = "--stream",
      paramLabel = "TABLE",
      description = "Only this table, or those of a wildcard. Can be repeated.")
  private List<TablePattern> patterns = new ArrayList<>();

  List<TablePattern> patterns() {
    return patterns;
  }

  boolean all() {
    return patterns.isEmpty();
  }

  List<SourceTable> tables(Progress progress) {
    return progress.databases().streams(patterns);
  }

  List<TableName> names(Progress progress) {
    return tables(progress).stream().map(SourceTable::name).toList();
  }
}
