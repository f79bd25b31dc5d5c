package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Sql;

/** Postgres' own logical replication, in its binary format. */
final class Subscription implements Contender {
  @Override
  public String name() {
    return "native";
  }

  @Override
  public void start(Replication replication, Scenario scenario) {
    replication.target().execute(scenario.tables());
    replication.source().execute("create publication everything for all tables");
    replication
        .target()
        .execute(
            "create subscription copy connection "
                + Sql.literal(replication.sourceServer().dsn(replication.name()))
                + " publication everything with (binary)");
  }

  @Override
  public void hold(Replication replication) {
    replication.target().execute("alter subscription copy disable");
  }

  @Override
  public void release(Replication replication) {
    replication.target().execute("alter subscription copy enable");
  }

  @Override
  public void stop(Replication replication) {
    replication.target().execute("drop subscription copy");
  }
}
