package io.pgsluice.cli.pipeline;

import io.pgsluice.cli.report.Words;
import java.util.Map;

/** One of a pipeline's two connectors, and its database. */
public enum Side {
  SOURCE("io.pgsluice.source.PostgresSourceConnector", "source"),
  SINK("io.pgsluice.sink.PostgresSinkConnector", "target");

  private final String connectorClass;
  private final String database;

  Side(String connectorClass, String database) {
    this.connectorClass = connectorClass;
    this.database = database;
  }

  public String connectorClass() {
    return connectorClass;
  }

  /** What its database is called. */
  public String database() {
    return database;
  }

  public String connectorOf(String pipeline) {
    return pipeline + "-" + Words.of(this);
  }

  public Side other() {
    return this == SOURCE ? SINK : SOURCE;
  }

  /** Connect also takes a class's simple name, with or without its last word. */
  public boolean runs(Map<String, String> config) {
    String named = config.getOrDefault("connector.class", "");
    return named.equals(connectorClass)
        || connectorClass.endsWith("." + named)
        || connectorClass.endsWith("." + named + "Connector");
  }
}
