package io.pgsluice.metrics;

import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Scope;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Spans, which cost nothing unless OpenTelemetry's agent is on the worker. */
public final class Traces {
  private Traces() {}

  /**
   * {@code size} tells the result's rows. No exception is recorded, since one may quote a value.
   */
  public static <T> T span(
      String name, String subjectKey, String subject, ToLongFunction<T> size, Supplier<T> work) {
    Span span =
        GlobalOpenTelemetry.getTracer("io.pgsluice")
            .spanBuilder("pgsluice " + name)
            .setAttribute("pgsluice." + subjectKey, subject)
            .startSpan();
    try (Scope unused = span.makeCurrent()) {
      T result = work.get();
      span.setAttribute("pgsluice.rows", size.applyAsLong(result));
      return result;
    } catch (RuntimeException e) {
      span.setStatus(StatusCode.ERROR);
      throw e;
    } finally {
      span.end();
    }
  }
}
