package io.pgsluice.source.read;

import io.pgsluice.model.Lsn;
import io.pgsluice.model.Row;
import io.pgsluice.model.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A keyless table's rows under one snapshot, handed from its lane piece by piece. */
public final class Scan {
  /** {@code watermark} lies past every transaction that the snapshot sees. */
  public record Start(Snapshot snapshot, Lsn watermark) {}

  private final CompletableFuture<Start> start = new CompletableFuture<>();
  private final CompletableFuture<Boolean> end = new CompletableFuture<>();
  private final BlockingQueue<List<Row>> pieces = new ArrayBlockingQueue<>(2);

  /** Completes before the first piece. */
  public CompletableFuture<Start> start() {
    return start;
  }

  /** Completes after the last piece, or with the scan's failure. */
  public CompletableFuture<Boolean> end() {
    return end;
  }

  public Optional<List<Row>> take() {
    return Optional.ofNullable(pieces.poll());
  }

  public void abort(String reason) {
    end.completeExceptionally(new ReadAborted(reason));
  }

  /** Waits for room, and returns false once the scan is aborted. */
  public boolean offer(List<Row> piece) {
    try {
      while (!end.isDone()) {
        if (pieces.offer(piece, 50, TimeUnit.MILLISECONDS)) {
          return true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      abort("the task is stopping");
    }
    return false;
  }
}
