package io.pgsluice.failure;

import io.pgsluice.failure.SluiceException.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Decides between retry, bad row and fatal, for all that the driver throws. Unknown is fatal. */
public final class SqlFailures {
  /**
   * Connection, rollback, resources and operator intervention; a lock timeout, a slot still in use,
   * a primary turned standby, an idle transaction ended.
   */
  private static final List<String> RETRY =
      List.of("08", "40", "53", "57", "55P03", "55006", "25006", "25P03");

  /** A value, a constraint, a trigger's error, a row too large for its page or an index. */
  private static final List<String> BAD_ROW = List.of("22", "23", "P0", "54000");

  /** Data exceptions and errors raised by triggers quote the value in their message. */
  private static final List<String> QUOTE_VALUES = List.of("22", "P0");

  /**
   * Routines whose data exceptions are about a setting, or an option, a locale or a label of DDL.
   */
  private static final List<String> OF_DDL =
      List.of(
          "parseRelOptionsInternal",
          "parse_one_reloption",
          "report_newlocale_failure",
          "ExecSecLabelStmt",
          "parse_and_validate_value");

  /**
   * The sources of the types that call a bad value a syntax error or an internal one, and quote it.
   */
  private static final Pattern VALUE_PARSERS =
      Pattern.compile("(tsvector|tsquery|jsonpath|ltree|ltxtquery|hstore|seg)\\w*\\.[cly]");

  /** No bad row: it may be the order of our own writes that breaks it. */
  private static final String FOREIGN_KEY = "23503";

  private static final Pattern RAISER = Pattern.compile("PL/pgSQL function ([^(\\n]+)\\(");

  private SqlFailures() {}

  public static SluiceException classify(SQLException failure) {
    String state = Objects.requireNonNullElse(failure.getSQLState(), "");
    ServerErrorMessage server =
        failure instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    if (server == null) {
      // The driver says 55000 of a COPY or a stream whose connection has gone.
      Kind kind = among(RETRY, state) || state.equals("55000") ? Kind.RETRY : Kind.FATAL;
      return new SluiceException(String.valueOf(failure.getMessage()), kind, state, failure);
    }

    // Not chained: the server's detail and context lines hold row values.
    return new SluiceException(
        describe(server, state) + " (SQLSTATE " + state + ")", kind(server, state), state, null);
  }

  private static Kind kind(ServerErrorMessage server, String state) {
    boolean closedToConnections =
        state.equals("55000") && "CheckMyDatabase".equals(server.getRoutine());
    if (among(RETRY, state) || closedToConnections) {
      return Kind.RETRY;
    }
    return !state.equals(FOREIGN_KEY)
            && (among(BAD_ROW, state) || raised(server) || unparsable(server))
        ? Kind.BAD_ROW
        : Kind.FATAL;
  }

  private static boolean unparsable(ServerErrorMessage server) {
    return among(List.of("42601", "XX000"), String.valueOf(server.getSQLState()))
        && VALUE_PARSERS.matcher(String.valueOf(server.getFile())).matches();
  }

  /** By a trigger, which can give any state and any text. */
  private static boolean raised(ServerErrorMessage server) {
    return "exec_stmt_raise".equals(server.getRoutine());
  }

  private static String describe(ServerErrorMessage server, String state) {
    if (state.equals("22021") || state.equals("22P05")) {
      return "a value is not valid in the database's encoding or in UTF-8; correct the value";
    }
    if (raised(server)) {
      Matcher function = RAISER.matcher(String.valueOf(server.getWhere()));
      return (function.lookingAt() ? "function " + function.group(1) : "a trigger")
          + " raised an error; Postgres' own log has its text";
    }
    if (unparsable(server)
        || (among(QUOTE_VALUES, state) && !OF_DDL.contains(String.valueOf(server.getRoutine())))) {
      return "Postgres rejected a value; its own log names it";
    }
    return server.getMessage()
        + (state.equals(FOREIGN_KEY)
            ? ". Tables are written one at a time, so a foreign key must be DEFERRABLE"
            : "");
  }

  private static boolean among(List<String> classesAndStates, String state) {
    return classesAndStates.stream().anyMatch(state::startsWith);
  }
}
