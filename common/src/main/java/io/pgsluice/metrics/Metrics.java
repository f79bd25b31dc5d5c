package io.pgsluice.metrics;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.TableName;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * The MBeans of one end of a pipeline: {@code io.pgsluice:type=<end>,connector=…,prefix=…}, and one
 * for each table.
 */
public final class Metrics implements AutoCloseable {
  /**
   * A task can start here before the one that it replaces has stopped, and must keep the name then.
   */
  private static final Map<ObjectName, Meter> REGISTERED = new HashMap<>();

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
        : meters.computeIfAbsent(
            name,
            first -> {
              Meter meter = new Meter();
              replace(name, any -> true, meter);
              return meter;
            });
  }

  private void drop(String name) {
    replace(name, requireNonNull(meters.remove(name))::equals, null);
  }

  private static synchronized void replace(
      String text, Predicate<@Nullable Meter> expected, @Nullable Meter next) {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    try {
      ObjectName name = new ObjectName("io.pgsluice:type=" + text);
      if (!expected.test(REGISTERED.get(name))) {
        return;
      }
      if (server.isRegistered(name)) {
        server.unregisterMBean(name);
      }
      REGISTERED.compute(name, (same, earlier) -> next);
      if (next != null) {
        server.registerMBean(next, name);
      }
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }
}
