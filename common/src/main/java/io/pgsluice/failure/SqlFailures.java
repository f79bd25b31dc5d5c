package io.pgsluice.failure;

import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Classifies what the driver throws. Unknown means fatal. */
public final class SqlFailures {
  /** Connection, rollback, resources and operator intervention. */
  private static final List<String> RETRIABLE_CLASSES = List.of("08", "40", "53", "57");

  /** A lock timeout, a slot still in use, a primary turned standby, an idle transaction ended. */
  private static final Set<String> RETRIABLE_STATES = Set.of("55P03", "55006", "25006", "25P03");

  /** Data exceptions and errors raised by triggers quote the value in their message. */
  private static final List<String> CLASSES_THAT_QUOTE_VALUES = List.of("22", "P0");

  private SqlFailures() {}

  public static SluiceException classify(SQLException failure) {
    String state = Objects.requireNonNullElse(failure.getSQLState(), "");
    boolean retriable =
        RETRIABLE_STATES.contains(state) || RETRIABLE_CLASSES.stream().anyMatch(state::startsWith);
    ServerErrorMessage server =
        failure instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    if (server == null) {
      return new SluiceException(String.valueOf(failure.getMessage()), retriable, state, failure);
    }
    // Not chained: the server's detail and context lines hold row values.
    return new SluiceException(
        describe(server, state) + " (SQLSTATE " + state + ")", retriable, state, null);
  }

  private static String describe(ServerErrorMessage server, String state) {
    if (state.equals("22021") || state.equals("22P05")) {
      return "a value is not valid in the database's encoding or in UTF-8; correct the value";
    }
    if (CLASSES_THAT_QUOTE_VALUES.stream().anyMatch(state::startsWith)) {
      return "Postgres rejected a value; its own log names it";
    }
    return String.valueOf(server.getMessage());
  }
}
