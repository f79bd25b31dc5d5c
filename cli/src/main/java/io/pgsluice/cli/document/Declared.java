package io.pgsluice.cli.document;

import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.config.TablePattern;
import io.pgsluice.model.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A pipeline as its file wants it. */
public record Declared(
    Pipeline pipeline, State state, Guarantee require, List<Requirement> ofStreams) {
  /** What some streams ask for in place of {@code require}. */
  public record Requirement(TablePattern tables, Guarantee least) {}

  public Guarantee requiredOf(TableName table) {
    return ofStreams.stream()
        .filter(requirement -> requirement.tables().matches(table))
        .min(Comparator.comparing(Requirement::tables, TablePattern.NARROWEST_FIRST))
        .map(Requirement::least)
        .orElse(require);
  }

  public Guarantee highestRequired() {
    return Stream.concat(Stream.of(require), ofStreams.stream().map(Requirement::least))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }
}
