package io.pgsluice.postgres;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.failure.SqlFailures;
import io.pgsluice.model.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;

/**
 * A connection on which text forms are pinned, and whose failures are classified. For one thread,
 * but for {@link #abort}.
 */
public final class Session implements AutoCloseable {
  /** Maps the current row of a result. */
  public interface Mapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "ApplicationName",
          "pgsluice",
          "connectTimeout",
          "10",
          "loginTimeout",
          "20",
          "tcpKeepAlive",
          "true",
          "prepareThreshold",
          "1");
  private static final Map<String, String> REPLICATION =
      Map.of(
          "replication", "database", "assumeMinServerVersion", "14", "preferQueryMode", "simple");

  /** Text forms, timeouts and row security must not follow the defaults of a database or a role. */
  private static final String PIN_SETTINGS =
      """
      select pg_catalog.set_config(name, value, false)
      from (values ('TimeZone', 'UTC'), ('DateStyle', 'ISO, YMD'), ('IntervalStyle', 'postgres'),
        ('bytea_output', 'hex'), ('extra_float_digits', '3'), ('lc_monetary', 'C'),
        ('xmloption', 'content'), ('array_nulls', 'on'), ('standard_conforming_strings', 'on'),
        ('quote_all_identifiers', 'off'), ('row_security', 'off'), ('jit', 'off'),
        ('search_path', 'pg_catalog'), ('default_transaction_isolation', 'read committed'),
        ('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
        ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0')) s (name, value)
      where pg_catalog.current_setting(name, true) is not null\
      """;

  private final Connection connection;
  private final PGConnection driver;
  private final int majorVersion;

  private Session(Connection connection) throws SQLException {
    this.connection = connection;
    this.driver = connection.unwrap(PGConnection.class);
    this.majorVersion = connection.getMetaData().getDatabaseMajorVersion();
  }

  public static Session open(Dsn dsn) {
    return open(dsn, Map.of());
  }

  public static Session openForReplication(Dsn dsn, String applicationName) {
    Map<String, String> required = new HashMap<>(REPLICATION);
    required.put("ApplicationName", applicationName);
    return open(dsn, required);
  }

  private static Session open(Dsn dsn, Map<String, String> required) {
    Session session;
    try {
      session = new Session(dsn.connect(DEFAULTS, required));
    } catch (SQLException e) {
      throw SqlFailures.classify(e).during("Cannot connect to " + dsn);
    }
    try {
      session.execute(PIN_SETTINGS);
      return session;
    } catch (SluiceException e) {
      session.close();
      throw e;
    }
  }

  public int majorVersion() {
    return majorVersion;
  }

  public PGConnection driver() {
    return driver;
  }

  /** Runs statements that take no parameters. */
  public void execute(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  /** Returns the number of rows written. */
  public long update(String sql, @Nullable Object... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, parameters);
      return statement.executeLargeUpdate();
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  public <T> List<T> query(String sql, Mapper<T> mapper, @Nullable Object... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, parameters);
      try (ResultSet result = statement.executeQuery()) {
        List<T> rows = new ArrayList<>();
        while (result.next()) {
          rows.add(mapper.map(result));
        }
        return rows;
      }
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  public <T> Optional<T> first(String sql, Mapper<T> mapper, @Nullable Object... parameters) {
    return query(sql, mapper, parameters).stream().findFirst();
  }

  /** The first column of every row. */
  public List<String> texts(String sql, @Nullable Object... parameters) {
    return query(sql, row -> row.getString(1), parameters);
  }

  /** The first column of the one row that the query returns. */
  public String text(String sql, @Nullable Object... parameters) {
    return texts(sql, parameters).get(0);
  }

  public boolean test(String sql, @Nullable Object... parameters) {
    return first(sql, row -> row.getBoolean(1), parameters).orElse(false);
  }

  public void copyIn(String sql, ByteSink data) {
    try {
      CopyIn copy = driver.getCopyAPI().copyIn(sql);
      for (int at = 0; at < data.size(); at += 65_536) {
        copy.writeToCopy(data.array(), at, Math.min(65_536, data.size() - at));
      }
      copy.endCopy();
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  /**
   * Feeds a query's rows to {@code wantsMore}, and returns whether it took them all. Stopping early
   * closes the session: that is the only sure way out of a COPY.
   */
  public boolean copyOut(String query, int columns, Predicate<Row> wantsMore) {
    try {
      CopyOut copy = driver.getCopyAPI().copyOut("copy (" + query + ") to stdout");
      boolean wanted = true;
      for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
        if (!wanted) {
          close();
          return false;
        }
        wanted = wantsMore.test(CopyText.parse(line, 0, line.length - 1, columns));
      }
      return true;
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  /** Commits the work, or closes the session, which rolls it back whatever state it is in. */
  public <T> T transaction(Supplier<T> work) {
    boolean committed = false;
    try {
      connection.setAutoCommit(false);
      T result = work.get();
      if (!closed()) {
        connection.setAutoCommit(true);
      }
      committed = true;
      return result;
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    } finally {
      if (!committed) {
        close();
      }
    }
  }

  public boolean closed() {
    try {
      return connection.isClosed();
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  /** Drops the connection at once, from any thread, and ends the statement that it runs. */
  public void abort() {
    try {
      driver.cancelQuery();
    } catch (SQLException alreadyClosed) {
      // Nothing is left to cancel.
    }
    close();
  }

  @Override
  public void close() {
    try {
      // A plain close would first drain a COPY or a replication stream into memory.
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  private static void bind(PreparedStatement statement, @Nullable Object[] parameters)
      throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
  }
}
