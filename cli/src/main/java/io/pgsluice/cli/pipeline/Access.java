package io.pgsluice.cli.pipeline;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.config.Settings;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * How this machine reaches a pipeline's databases.
 *
 * @param given the DSNs from the command line, which win over the pipeline's
 */
public record Access(Secrets secrets, Map<Side, String> given) {
  public static String option(Side side) {
    return "--" + side.database() + "-dsn";
  }

  /** The connector's settings, with a {@code dsn} and a {@code password} that work from here. */
  public Map<String, String> resolved(Pipeline pipeline, Side side) {
    Map<String, String> config = new HashMap<>(pipeline.config(side));
    String own = config.getOrDefault(Settings.DSN.name(), "");
    String password = Objects.requireNonNullElse(config.remove(Settings.PASSWORD.name()), "");
    try {
      config.put(Settings.DSN.name(), secrets.resolve(given.getOrDefault(side, own)));
      if (!given.containsKey(side)) {
        config.put(Settings.PASSWORD.name(), secrets.resolve(password));
        return config;
      }
    } catch (Refusal e) {
      throw Refusal.badInput(
          "Cannot open the "
              + side.database()
              + " of "
              + pipeline.name()
              + ": "
              + e.reason()
              + ". Provide that, or pass "
              + option(side));
    }
    Dsn dsn = givenDsn(side);
    String database = attempt(() -> parse(secrets.resolve(own), side).database()).orElse("");
    if (!database.isEmpty() && !database.equals(dsn.database())) {
      throw Refusal.badInput(
          option(side)
              + " names another database than "
              + pipeline.name()
              + " does, which is "
              + database);
    }
    if (dsn.secrets().isEmpty()) {
      attempt(() -> secrets.resolve(password))
          .ifPresent(found -> config.put(Settings.PASSWORD.name(), found));
    }
    return config;
  }

  public Dsn dsn(Pipeline pipeline, Side side) {
    Map<String, String> config = resolved(pipeline, side);
    return parse(config.getOrDefault(Settings.DSN.name(), ""), side)
        .withPassword(config.getOrDefault(Settings.PASSWORD.name(), ""));
  }

  /** For the pipeline that goes the other way. */
  public Access turned() {
    return new Access(
        secrets,
        given.entrySet().stream()
            .collect(Collectors.toMap(entry -> entry.getKey().other(), Map.Entry::getValue)));
  }

  public Dsn givenDsn(Side side) {
    return parse(
        secrets.resolve(
            Optional.ofNullable(given.get(side))
                .orElseThrow(() -> Refusal.badInput("Pass " + option(side)))),
        side);
  }

  public Session open(Pipeline pipeline, Side side) {
    try {
      return Session.open(dsn(pipeline, side));
    } catch (SluiceException e) {
      throw Refusal.unanswered(
          e.reason()
              + (given.containsKey(side)
                  ? ""
                  : (e.reason().endsWith(".") ? "" : ".")
                      + " To reach it in another way from here, pass "
                      + option(side)));
    }
  }

  private static Dsn parse(String text, Side side) {
    try {
      return Dsn.parse(text);
    } catch (IllegalArgumentException e) {
      throw Refusal.badInput("The " + side.database() + "'s DSN is not valid. " + e.getMessage());
    }
  }

  private static Optional<String> attempt(Supplier<String> resolution) {
    try {
      return Optional.of(resolution.get());
    } catch (Refusal onlyTheWorkerCan) {
      return Optional.empty();
    }
  }
}
