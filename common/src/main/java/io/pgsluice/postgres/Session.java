package io.pgsluice.postgres;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.failure.SqlFailures;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Row;
import io.pgsluice.model.Snapshot;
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
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;

/**
 * A connection on which text forms are pinned, and whose failures are classified. Threads take
 * turns, but for {@link #abort}.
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
          "replication",
          "database",
          "assumeMinServerVersion",
          "14",
          "preferQueryMode",
          "simple",
          "allowEncodingChanges",
          "true");

  /**
   * Text forms, timeouts and row security must not follow the defaults of a database or a role.
   * Keepalives free the locks of a worker whose host has died.
   */
  private static final String PIN_SETTINGS =
      """
      select pg_catalog.set_config(name, value, false)
      from (values ('TimeZone', 'UTC'), ('DateStyle', 'ISO, YMD'), ('IntervalStyle', 'postgres'),
        ('bytea_output', 'hex'), ('extra_float_digits', '3'), ('lc_monetary', 'C'),
        ('xmloption', 'content'), ('array_nulls', 'on'), ('standard_conforming_strings', 'on'),
        ('quote_all_identifiers', 'off'), ('row_security', 'off'), ('jit', 'off'),
        ('search_path', 'pg_catalog'), ('default_transaction_isolation', 'read committed'),
        ('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
        ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
        ('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '3')) s (name, value)
      where pg_catalog.current_setting(name, true) is not null\
      """;

  private static final int COPY_MESSAGE_BYTES = 64 << 10;

  private interface Call<T> {
    T run() throws SQLException;
  }

  private final Connection connection;
  private final PGConnection driver;
  private final int majorVersion;
  private final HangWatch watch;
  private volatile int backend;
  private boolean abandoned;

  private Session(Dsn dsn, Map<String, String> required) {
    try {
      connection = dsn.connect(DEFAULTS, required);
      driver = connection.unwrap(PGConnection.class);
      majorVersion = connection.getMetaData().getDatabaseMajorVersion();
    } catch (SQLException e) {
      throw SqlFailures.classify(e).during("Cannot connect to " + dsn);
    }
    watch = new HangWatch(this, dsn);
  }

  public static Session open(Dsn dsn) {
    // Whatever the DSN says, since a TextArray has no other form.
    return open(
        dsn,
        Map.of("binaryTransferEnable", "TEXT_ARRAY", "preferQueryMode", "extended"),
        session -> Poolers.refuseSharedBackends(session, dsn));
  }

  public static Session openForReplication(Dsn dsn, String applicationName) {
    Map<String, String> required = new HashMap<>(REPLICATION);
    required.put("ApplicationName", applicationName);
    return open(dsn, required, session -> {});
  }

  /** For a quick question. It changes no setting and prepares no statement. */
  static Session openForProbe(Dsn dsn) {
    String seconds = Long.toString(Math.max(1, dsn.timeout().toSeconds() / 3));
    return new Session(
        dsn, Map.of("socketTimeout", seconds, "loginTimeout", seconds, "prepareThreshold", "0"));
  }

  private static Session open(Dsn dsn, Map<String, String> required, Consumer<Session> check) {
    Session session = new Session(dsn, required);
    try {
      session.watch.start();
      session.backend = session.askBackend();
      check.accept(session);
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

  public boolean standby() {
    return "on".equals(driver.getParameterStatus("in_hot_standby"));
  }

  public PGConnection driver() {
    return driver;
  }

  /** The id of the server process that serves it. */
  public int backend() {
    return backend;
  }

  int askBackend() {
    return Integer.parseInt(lines("select pg_catalog.pg_backend_pid()").get(0));
  }

  /**
   * The first column of every row. The query takes no parameters, so it may hold question marks.
   */
  public List<String> lines(String sql) {
    return call(
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return rows(statement.executeQuery(sql), row -> row.getString(1));
          }
        });
  }

  /** Runs statements that take no parameters. */
  public void execute(String sql) {
    call(
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.execute(sql);
          }
        });
  }

  /** Returns the number of rows written. */
  public long update(String sql, @Nullable Object... parameters) {
    return call(
        () -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            return statement.executeLargeUpdate();
          }
        });
  }

  public <T> List<T> query(String sql, Mapper<T> mapper, @Nullable Object... parameters) {
    return call(
        () -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            return rows(statement.executeQuery(), mapper);
          }
        });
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

  public Snapshot snapshot() {
    return Snapshot.parse(text("select pg_current_snapshot()::text"));
  }

  public void copyIn(String sql, List<ByteSink> parts) {
    call(
        () -> {
          CopyIn copy = driver.getCopyAPI().copyIn(sql);
          for (ByteSink part : parts) {
            for (int at = 0; at < part.size(); at += COPY_MESSAGE_BYTES) {
              copy.writeToCopy(part.array(), at, Math.min(COPY_MESSAGE_BYTES, part.size() - at));
            }
          }
          return copy.endCopy();
        });
  }

  /**
   * Feeds a query's rows to {@code wantsMore}, and returns whether it took them all. Stopping early
   * closes the session: that is the only sure way out of a COPY.
   */
  public boolean copyOut(String query, int columns, Predicate<Row> wantsMore) {
    CopyOut copy = call(() -> driver.getCopyAPI().copyOut("copy (" + query + ") to stdout"));
    Call<Optional<byte[]>> next = () -> Optional.ofNullable(copy.readFromCopy());
    boolean wanted = true;
    for (Optional<byte[]> line = call(next); line.isPresent(); line = call(next)) {
      if (!wanted) {
        abandoned = true;
        close();
        return false;
      }
      wanted = wantsMore.test(Row.ofCheckedLine(line.get(), 0, line.get().length - 1, columns));
    }
    return true;
  }

  /**
   * Commits the work, or closes the session, which rolls it back whatever state it is in. Other
   * threads' statements wait, so that none becomes part of it.
   */
  public synchronized <T> T transaction(Supplier<T> work) {
    boolean committed = false;
    try {
      autoCommit(false);
      T result = work.get();
      if (!abandoned) {
        autoCommit(true);
      }
      committed = true;
      return result;
    } finally {
      if (!committed) {
        close();
      }
    }
  }

  /** Within a transaction: undoes the work if it fails, so that the transaction can go on. */
  public <T> T savepoint(Supplier<T> work) {
    execute("savepoint attempt");
    T result;
    try {
      result = work.get();
    } catch (RuntimeException e) {
      if (!closed()) {
        execute("rollback to attempt; release attempt");
      }
      throw e;
    }
    execute("release attempt");
    return result;
  }

  public void inSavepoint(Runnable work) {
    savepoint(
        () -> {
          work.run();
          return true;
        });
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

  private void autoCommit(boolean on) {
    call(
        () -> {
          connection.setAutoCommit(on);
          return on;
        });
  }

  private synchronized <T> T call(Call<T> call) {
    watch.cross();
    try {
      return call.run();
    } catch (SQLException e) {
      SluiceException failure =
          watch.hung()
              ? SluiceException.retriable("The connection hung for network.timeout")
              : SqlFailures.classify(e);
      // After a broken COPY the driver can take a dead connection for a live one.
      if (failure.retriable() && !failure.lockTimedOut()) {
        close();
      }
      throw failure;
    } finally {
      watch.cross();
    }
  }

  private static <T> List<T> rows(ResultSet result, Mapper<T> mapper) throws SQLException {
    List<T> rows = new ArrayList<>();
    while (result.next()) {
      rows.add(mapper.map(result));
    }
    return rows;
  }

  private static void bind(PreparedStatement statement, @Nullable Object[] parameters)
      throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
  }
}
