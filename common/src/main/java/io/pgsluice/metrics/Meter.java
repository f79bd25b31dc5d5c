package io.pgsluice.metrics;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;

/** An MBean of numbers, each of which appears when it is first given. */
public final class Meter implements DynamicMBean {
  private final Map<String, DoubleSupplier> values = new ConcurrentSkipListMap<>();
  private final Map<String, DoubleAdder> counters = new ConcurrentHashMap<>();

  /** A counter's name ends in {@code _total}. */
  public void add(String name, double more) {
    counters
        .computeIfAbsent(
            name,
            first -> {
              DoubleAdder counter = new DoubleAdder();
              values.put(name, counter::sum);
              return counter;
            })
        .add(more);
  }

  public void set(String name, double value) {
    values.put(name, () -> value);
  }

  /** The seconds since then, which go on rising while nothing sets it. */
  public void age(String name, long sinceMillis) {
    values.put(name, () -> Math.max(0, System.currentTimeMillis() - sinceMillis) / 1000.0);
  }

  public void remove(String name) {
    values.remove(name);
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException {
    return Optional.ofNullable(values.get(name))
        .orElseThrow(() -> new AttributeNotFoundException(name))
        .getAsDouble();
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    return new AttributeList(
        Stream.of(names)
            .flatMap(
                name ->
                    Stream.ofNullable(values.get(name))
                        .map(value -> new Attribute(name, value.getAsDouble())))
            .toList());
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    return new MBeanInfo(
        Meter.class.getName(),
        "",
        values.keySet().stream()
            .map(
                name ->
                    new MBeanAttributeInfo(name, Double.class.getName(), name, true, false, false))
            .toArray(MBeanAttributeInfo[]::new),
        null,
        null,
        null);
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException("Metrics are read-only");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] parameters, String[] signature) {
    throw new UnsupportedOperationException(action);
  }
}
