package io.pgsluice.cli.verify;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The answers of the two ends, asked at once. */
record Both<T>(T source, T target) {
  static <T> Both<T> of(Executor other, Supplier<T> source, Supplier<T> target) {
    CompletableFuture<T> theirs = CompletableFuture.supplyAsync(target, other);
    try {
      return new Both<>(source.get(), theirs.join());
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    } finally {
      // The session is free again whatever the source answered.
      theirs.handle((answer, failure) -> true).join();
    }
  }
}
