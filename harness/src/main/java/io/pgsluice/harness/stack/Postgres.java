package io.pgsluice.harness.stack;

import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import java.util.List;

/** A running Postgres server whose superuser is {@code postgres}. */
public record Postgres(String host, int port) {
  public static final String PASSWORD = "postgres";

  /** With its password. */
  public String dsn(String database) {
    return dsn("postgres:" + PASSWORD, database);
  }

  public String dsn(String userInfo, String database) {
    return "postgres://" + userInfo + "@" + host + ":" + port + "/" + database;
  }

  public Session connect(String database) {
    return holder(database).get();
  }

  public SessionHolder holder(String database) {
    return new SessionHolder(
        Dsn.parse(dsn(database)), session -> session.execute("set search_path = public"));
  }

  public void execute(String database, String sql) {
    try (Session session = connect(database)) {
      session.execute(sql);
    }
  }

  static List<String> settings(String walLevel) {
    return List.of(
        "wal_level=" + walLevel,
        "max_replication_slots=20",
        "max_wal_senders=20",
        "max_connections=200",
        "max_wal_size=4GB");
  }
}
