package io.pgsluice.cli.plan;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.connect.Validation;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.sink.PostgresSinkConnector;
import io.pgsluice.source.PostgresSourceConnector;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What keeps one end of a pipeline from running.
 *
 * @param sql the statements that the problems name
 * @param script what an administrator must run before those
 */
public record Checkup(
    String name,
    String database,
    List<String> problems,
    List<String> warnings,
    List<String> sql,
    @Nullable String script) {
  static final String SCRIPT = "capture.script";
  private static final Pattern STATEMENT =
      Pattern.compile(
          "\\b(?:(?:ALTER|COMMENT ON) [A-Z]+|CREATE (?:PUBLICATION|SCHEMA)|GRANT|SELECT"
              + " pg_\\w+|UPDATE)\\b(?:[^;\"']|\"[^\"]*+\"|'[^']*+')++;");

  public static Checkup onWorker(ConnectClient connect, Pipeline pipeline, Side side) {
    return of(pipeline, side, connect.validate(pipeline.config(side)));
  }

  public static Checkup fromHere(Access access, Pipeline pipeline, Side side) {
    return of(
        pipeline,
        side,
        Validation.by(
            side == Side.SOURCE ? new PostgresSourceConnector() : new PostgresSinkConnector(),
            access.resolved(pipeline, side)));
  }

  private static Checkup of(Pipeline pipeline, Side side, Validation validation) {
    List<String> problems = validation.messages();
    String script = validation.remark(SCRIPT);
    return new Checkup(
        pipeline.name(),
        side.database(),
        problems,
        validation.warnings(),
        problems.stream()
            .flatMap(problem -> STATEMENT.matcher(problem).results())
            .map(MatchResult::group)
            .distinct()
            .toList(),
        script.isEmpty() || problems.isEmpty() ? null : script);
  }

  public void print(Terminal terminal) {
    terminal.verdict(
        problems.isEmpty(),
        "The " + database + " of " + name + (problems.isEmpty() ? " is ready" : " is not ready"));
    terminal.list("Warnings", warnings);
    terminal.list("Problems", problems);
    if (script != null) {
      terminal.print(
          "First have an administrator run what check --script prints, and check again.");
    } else if (!sql.isEmpty()) {
      terminal.print("The SQL that they name:\n" + String.join("\n", sql));
    }
  }
}
