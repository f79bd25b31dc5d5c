package io.pgsluice.sink.schema;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL as a role, or as the sink.
 *
 * <p>A check, an index or a default can call any function, and Postgres runs that as whoever writes
 * to the table or plans a query on it. SET ROLE would not do, since the function could undo it. So
 * the SQL runs while Postgres analyzes a temporary table of the role's, from the predicate of its
 * index. That is a security-restricted operation: the role is fixed, settings are put back
 * afterwards, and nothing can be left behind in the session.
 */
public record Actor(Session session, @Nullable String role) {
  public static final String LESSER_PARTITION =
      "A partition belongs to a role with fewer rights than its table's owner, as whom its code"
          + " would run. Give both the same owner";

  public static Actor sink(Session session) {
    return new Actor(session, null);
  }

  /** The statements may hold anything, question marks too. */
  public void run(String statements) {
    if (role != null) {
      update(statements);
      return;
    }
    // Not thrown by Postgres, whose code for it would make the epoch wait.
    String busy = session.text("select pgsluice._sluice_execute(?)", statements);
    if (!busy.isEmpty()) {
      throw SluiceException.fatal(busy);
    }
  }

  /**
   * What stands for a parameter of {@link #update}. The subquery keeps the planner from parsing it
   * too.
   */
  public String placeholder(int index) {
    return role == null ? "?" : "(select current_setting('pgsluice.a" + (index + 1) + "'))";
  }

  /** Returns how many rows it wrote or found. */
  public long update(String statement, Object... parameters) {
    if (role == null) {
      return session.update(statement, parameters);
    }
    long rows =
        Long.parseLong(
            session.text(
                "select pgsluice._sluice_as(?, ?, array["
                    + Sql.list(parameters.length, i -> "?::text")
                    + "]::text[])",
                Stream.concat(Stream.of(role, statement), Arrays.stream(parameters)).toArray()));
    if (rows < 0) {
      throw SluiceException.fatal(
          "The sink's role may not act as " + Sql.name(role) + ". Make it a member of that");
    }
    return rows;
  }

  public boolean hasRows(String fromSql) {
    String query = "select 1 from " + fromSql + " limit 1";
    return role == null ? !session.lines(query).isEmpty() : update(query) > 0;
  }
}
