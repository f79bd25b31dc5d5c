package io.pgsluice.harness;

import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Replication;

/** Servers that a test may stop, restore or replace, with a pipeline between them. */
record OwnServers(LocalPostgres source, LocalPostgres target, Replication replication)
    implements AutoCloseable {
  static OwnServers start(String sourceSql) {
    LocalPostgres source = TestStack.STACK.newServer("logical");
    LocalPostgres target = TestStack.STACK.newServer("replica");
    return new OwnServers(
        source, target, TestStack.replication(source.address(), target.address(), sourceSql));
  }

  static OwnServers loaded(String sourceSql) {
    OwnServers servers = start(sourceSql);
    servers.replication().start();
    servers.replication().awaitEqual();
    TestStack.awaitStored(servers.replication());
    return servers;
  }

  @Override
  public void close() {
    try (source;
        target) {
      replication.close();
    }
  }
}
