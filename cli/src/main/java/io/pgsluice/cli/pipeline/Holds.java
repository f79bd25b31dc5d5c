package io.pgsluice.cli.pipeline;

import static java.util.stream.Collectors.joining;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.config.Spelling;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.ledger.Hold;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Asks the sink to end holds, through the functions that it offers on the target. */
public record Holds(Progress progress) {
  /** Returns their ids once they have ended. Throws if one stays. */
  public List<String> end(List<String> typed, Hold.Way way) {
    String function =
        switch (way) {
          case RELEASE -> "release_hold";
          case RELEASE_AS_NEW -> "release_hold_as_new";
          case DISCARD -> "discard_hold";
        };
    List<String> ids =
        typed.stream().map(id -> id.strip().toLowerCase(Locale.ROOT)).distinct().toList();
    Session target = progress.databases().target();
    List<String> known = progress.databases().copy().holds().stream().map(Copy.Hold::id).toList();
    for (String id : ids) {
      if (!known.contains(id)) {
        throw Refusal.badInput(
            progress.deployment().name()
                + " has no hold "
                + id
                + "."
                + Spelling.suggestion(id, known));
      }
      if (!target.test(
          "select strpos(ways_out::text, ?) > 0 from pgsluice._sluice_holds where id = ?",
          "." + function + "(",
          id)) {
        throw Refusal.found(
            "Hold " + id + " cannot end in that way. " + left(List.of(id)).get(0).reason());
      }
    }
    progress.deployment().requireRunning();
    ids.forEach(id -> target.text("select pgsluice." + function + "(?)::text", id));
    progress.until(
        () ->
            target.test(
                    "select true from pgsluice._sluice_requests where hold = any (?) and hold in"
                        + " (select id from pgsluice._sluice_holds)",
                    (Object) ids.toArray(String[]::new))
                ? Optional.of("The sink has yet to take the request.")
                : Optional.empty());
    List<Copy.Hold> staying = left(ids);
    if (!staying.isEmpty()) {
      throw Refusal.found(
          staying.stream()
              .map(hold -> "Hold " + hold.id() + " stays for now. " + hold.reason())
              .collect(joining("\n")));
    }
    return ids;
  }

  private List<Copy.Hold> left(List<String> ids) {
    return progress.databases().copy().holds().stream()
        .filter(hold -> ids.contains(hold.id()))
        .toList();
  }
}
