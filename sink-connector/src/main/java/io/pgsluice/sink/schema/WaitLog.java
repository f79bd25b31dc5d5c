package io.pgsluice.sink.schema;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each object that the target refuses, once for each reason. */
final class WaitLog {
  private static final Logger LOG = LoggerFactory.getLogger(WaitLog.class);

  private final Map<String, String> logged = new HashMap<>();

  void note(String key, Optional<Item> item) {
    String problem = item.map(Item::problem).orElse(null);
    if (problem == null || problem.startsWith(Item.WAITS)) {
      logged.remove(key);
    } else if (!problem.equals(logged.put(key, problem))) {
      LOG.warn("The mirror waits for {}. {}", item.orElseThrow().label(), problem);
    }
  }
}
