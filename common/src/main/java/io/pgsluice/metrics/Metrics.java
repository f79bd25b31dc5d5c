package io.pgsluice.metrics;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.TableName;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The MBeans of one end of a pipeline: {@code io.pgsluice:type=<end>,connector=…,prefix=…}, and one
 * for each table.
 */
public final class Metrics implements AutoCloseable {
  /**
   * A task can start here before the one that it replaces has stopped, and must keep the name then.
   */
  private static final Map<String, Meter> REGISTERED = new HashMap<>();

  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
  private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);

  private final String end;
  private final String keys;
  private final Map<String, Meter> meters = new HashMap<>();
  private boolean closed;

  public Metrics(String end, String connector, String prefix) {
    this.end = end;
    this.keys = ",connector=" + ObjectName.quote(connector) + ",prefix=" + ObjectName.quote(prefix);
  }

  public Meter own() {
    return meter(end + keys);
  }

  public Meter of(TableName table) {
    return meter(name(table));
  }

  /** Tables come and go, and their MBeans must not pile up. */
  public synchronized void keepOnly(Collection<TableName> tables) {
    Set<String> kept = tables.stream().map(this::name).collect(Collectors.toSet());
    List.copyOf(meters.keySet()).stream()
        .filter(name -> !kept.contains(name) && !name.equals(end + keys))
        .forEach(this::drop);
  }

  @Override
  public synchronized void close() {
    closed = true;
    List.copyOf(meters.keySet()).forEach(this::drop);
  }

  private String name(TableName table) {
    return end + "_table" + keys + ",table=" + ObjectName.quote(table.toString());
  }

  private synchronized Meter meter(String name) {
    return closed
        ? new Meter()
        : meters.computeIfAbsent(name, first -> register(name, new Meter()));
  }

  private void drop(String name) {
    unregister(name, requireNonNull(meters.remove(name)));
  }

  private static synchronized Meter register(String name, Meter meter) {
    try {
      if (SERVER.isRegistered(objectName(name))) {
        SERVER.unregisterMBean(objectName(name));
      }
      SERVER.registerMBean(meter, objectName(name));
      REGISTERED.put(name, meter);
    } catch (JMException e) {
      LOG.warn(
          "The metrics {} are not shown, since another copy of the plugin has that name", name);
    }
    return meter;
  }

  private static synchronized void unregister(String name, Meter meter) {
    try {
      if (REGISTERED.remove(name, meter)) {
        SERVER.unregisterMBean(objectName(name));
      }
    } catch (JMException takenByAnotherCopy) {
      // It is gone either way.
    }
  }

  private static ObjectName objectName(String name) throws JMException {
    return new ObjectName("io.pgsluice:type=" + name);
  }
}
