package io.pgsluice.cli.connect;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connector and its tasks, as the cluster last heard of them. */
public record ConnectorStatus(String name, Part connector, List<Part> tasks) {
  /** {@code error} is the cause of a failure, with its remedy. */
  public record Part(String state, String worker, @Nullable String error) {}

  private static final Pattern OURS = Pattern.compile("(?s)SluiceException: (.*?)(?:\\n\\t|$)");
  private static final Pattern CAUSE = Pattern.compile("(?m)^(?:\\A|Caused by: )(.*)");

  static ConnectorStatus of(JsonNode status) {
    return new ConnectorStatus(
        status.path("name").asText(),
        part(status.path("connector")),
        status.path("tasks").valueStream().map(ConnectorStatus::part).toList());
  }

  /** Whether it and all of its tasks are in this state. Only a stopped one has no task. */
  public boolean is(String state) {
    return tasks.isEmpty() == state.equals("stopped")
        && parts().allMatch(part -> part.state().equals(state));
  }

  public Optional<String> failure() {
    return parts().map(Part::error).filter(Objects::nonNull).findFirst();
  }

  private Stream<Part> parts() {
    return Stream.concat(Stream.of(connector), tasks.stream());
  }

  private static Part part(JsonNode part) {
    return new Part(
        part.path("state").asText().toLowerCase(Locale.ROOT),
        part.path("worker_id").asText(),
        part.hasNonNull("trace") ? cause(part.path("trace").asText()) : null);
  }

  /** Our outermost exception says most, and of other exceptions the innermost. */
  private static String cause(String trace) {
    return OURS.matcher(trace)
        .results()
        .findFirst()
        .or(() -> CAUSE.matcher(trace).results().reduce((outer, inner) -> inner))
        .map(found -> found.group(1).strip())
        .orElse(trace);
  }
}
