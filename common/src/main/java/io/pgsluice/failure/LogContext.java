package io.pgsluice.failure;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import org.slf4j.MDC;

/** Lets what our own threads log name the connector and task, as Connect's threads do. */
public final class LogContext {
  private LogContext() {}

  /** Makes threads that log as the calling one does. */
  public static ThreadFactory threads(String name) {
    Optional<Map<String, String>> context = Optional.ofNullable(MDC.getCopyOfContextMap());
    return job ->
        new Thread(
            () -> {
              context.ifPresent(MDC::setContextMap);
              job.run();
            },
            name);
  }
}
