package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Json;
import io.pgsluice.model.Key;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.mask.MaskKey;
import io.pgsluice.source.mask.RowMask;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.Masking;
import io.pgsluice.source.table.SourceTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one way from the sequencer to Kafka where there are masks. All before it works on clear
 * values.
 *
 * <p><b>Closed by default:</b> a change of a definition that no look has shown is refused.
 */
public final class MaskingOutput implements Output {
  private record Place(@Nullable Key after, List<Key> queue) {}

  private final Output out;
  private final Supplier<MaskKey> key;
  private final boolean hasSecret;
  private final Map<String, RowMask> masks = new HashMap<>();

  /** Those whose keys have been masked at some time in this run. */
  private final Set<TableName> sealed = new HashSet<>();

  public MaskingOutput(MaskSettings settings, Output out) {
    this.out = out;
    this.key = settings.key();
    this.hasSecret = !settings.secret().isEmpty();
  }

  /** Before the sequencer sees it. */
  public void seen(Look look) {
    for (SourceTable table : look.tables()) {
      Masking masking = table.selection().masking();
      masks.put(table.definition().id(), new RowMask(masking.columns(), key));
      if (table.definition().key().stream().anyMatch(masking::masks)) {
        sealed.add(table.name());
      }
    }
  }

  /** A read whose place another key has sealed starts again. */
  public ResumePoint opened(ResumePoint stored) {
    return withReads(stored, this::open);
  }

  @Override
  public void define(TableDefinition definition) {
    out.define(definition);
  }

  @Override
  public void add(BatchId batch, Change change) {
    Change masked;
    try {
      masked =
          requireNonNull(
                  masks.get(change.definition().id()), "No masks are known for the definition")
              .of(change);
    } catch (SluiceException e) {
      throw new CompletionException(e);
    }
    out.add(batch, masked);
  }

  @Override
  public long leastBatchMillis() {
    return out.leastBatchMillis();
  }

  @Override
  public void close(Barrier barrier, ResumePoint resumePoint) {
    out.close(barrier, withReads(resumePoint, this::seal));
  }

  private Optional<TableProgress.Bookmark> open(TableName table, TableProgress.Bookmark read) {
    String text = read.sealed();
    if (text == null) {
      return Optional.of(read);
    }
    sealed.add(table);
    return hasSecret
        ? key.get().open(text).map(json -> at(read, Json.read(json, Place.class), null))
        : Optional.empty();
  }

  /** With no secret to seal it, the place is not stored. */
  private Optional<TableProgress.Bookmark> seal(TableName table, TableProgress.Bookmark read) {
    if (!sealed.contains(table)) {
      return Optional.of(read);
    }
    String place = Json.write(new Place(read.after(), read.queue()));
    return hasSecret
        ? Optional.of(at(read, new Place(null, List.of()), key.get().seal(place)))
        : Optional.empty();
  }

  private static TableProgress.Bookmark at(
      TableProgress.Bookmark read, Place place, @Nullable String sealedPlace) {
    return new TableProgress.Bookmark(
        read.id(),
        read.sync(),
        read.lastStep(),
        place.after(),
        read.rangesDone(),
        place.queue(),
        read.outcome(),
        sealedPlace);
  }

  private static ResumePoint withReads(
      ResumePoint point,
      BiFunction<TableName, TableProgress.Bookmark, Optional<TableProgress.Bookmark>> change) {
    return point.reachedBy(
        point.run(),
        point.position(),
        point.tables().stream()
            .map(
                table ->
                    table.read() == null
                        ? table
                        : table.withRead(change.apply(table.table(), table.read()).orElse(null)))
            .toList(),
        point.shapes());
  }
}
