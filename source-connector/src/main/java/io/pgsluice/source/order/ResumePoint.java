package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.TableStatus;
import io.pgsluice.control.Timeline;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.Restriction;
import io.pgsluice.source.table.Shape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * All that a new run needs to carry on after a barrier. Connect stores it as the source's offset.
 *
 * @param history the server's system id, and the slot's position when the source last started
 *     without an offset
 * @param run the run that reached it
 */
public record ResumePoint(
    String history,
    Timeline timeline,
    String run,
    Lsn position,
    List<TableProgress> tables,
    List<Shape> shapes) {
  private static final int VERSION = 1;
  private static final int MAX_CHARS = 1_000_000;

  /** That of a source with no log, whose position stays at zero. */
  public static final ResumePoint WITHOUT_LOG =
      new ResumePoint("no log", Timeline.first(1), "", Lsn.ZERO, List.of(), List.of());

  public static ResumePoint first(String systemId, Timeline timeline, Lsn slotPosition) {
    return new ResumePoint(
        systemId + ":" + slotPosition, timeline, "", slotPosition, List.of(), List.of());
  }

  public static ResumePoint fromOffset(Map<String, ?> offset) {
    return fromOffset(offset, ShapesText::parse);
  }

  /** Reads one offset after another, and their shapes only when those have changed. */
  public static Function<Map<String, ?>, ResumePoint> reader() {
    AtomicReference<Map.Entry<String, List<Shape>>> last = new AtomicReference<>();
    return offset ->
        fromOffset(
            offset,
            text ->
                last.updateAndGet(
                        known ->
                            known != null && known.getKey().equals(text)
                                ? known
                                : Map.entry(text, ShapesText.parse(text)))
                    .getValue());
  }

  private static ResumePoint fromOffset(
      Map<String, ?> offset, Function<String, List<Shape>> shapesOf) {
    if (!(offset.get("version") instanceof Number version
        && version.doubleValue() == VERSION
        && offset.get("history") instanceof String history
        && offset.get("timeline") instanceof Number timeline
        && timeline.intValue() > 0
        && timeline.doubleValue() == timeline.intValue()
        && offset.get("forked") instanceof String forked
        && offset.get("run") instanceof String run
        && offset.get("lsn") instanceof String lsn
        && offset.get("tables") instanceof String tables
        && offset.get("shapes") instanceof String shapes)) {
      throw SluiceException.fatal(
          "The offset was not written by this version of pgsluice. Upgrade the plugin, or "
              + SluiceException.RESET_SOURCE);
    }
    List<TableProgress> progress = List.of(Json.readStrictly(tables, TableProgress[].class));
    if (progress.stream().map(TableProgress::table).distinct().count() < progress.size()) {
      throw SluiceException.fatal("The offset lists a table twice. Keep one of its entries");
    }
    return new ResumePoint(
        history,
        new Timeline(timeline.longValue(), Lsn.parse(forked)),
        run,
        Lsn.parse(lsn),
        progress,
        shapesOf.apply(shapes));
  }

  public Map<String, Object> toOffset() {
    String json = Json.write(tables);
    return offset(json, ShapesText.of(shapes, room(json)));
  }

  /** The same, but quicker where it is like an earlier point, whose offset is given. */
  public Map<String, Object> toOffset(ResumePoint earlier, Map<String, ?> its) {
    String json =
        tables.equals(earlier.tables)
            ? (String) requireNonNull(its.get("tables"))
            : Json.write(tables);
    String text = (String) requireNonNull(its.get("shapes"));
    return offset(
        json,
        shapes.equals(earlier.shapes) && text.length() <= room(json)
            ? text
            : ShapesText.of(shapes, room(json)));
  }

  /** Connect escapes the quotes in the JSON, which adds about a fifth. */
  private static int room(String tablesJson) {
    return MAX_CHARS - tablesJson.length() / 4 * 5;
  }

  private Map<String, Object> offset(String tablesJson, String shapesText) {
    // Connect only logs an offset that is too large to store, and the slot would never advance.
    if (shapesText.length() > room(tablesJson)) {
      throw SluiceException.fatal(
          "The progress of "
              + tables.size()
              + " tables does not fit in one of Connect's offsets. Split the tables among several"
              + " sources, each with a topic.prefix of its own");
    }
    return Map.of(
        "version",
        VERSION,
        "history",
        history,
        "timeline",
        timeline.number(),
        "forked",
        timeline.forked().toString(),
        "run",
        run,
        "lsn",
        position.toString(),
        "tables",
        tablesJson,
        "shapes",
        shapesText);
  }

  public List<Restriction> restrictions() {
    return tables.stream().flatMap(table -> Stream.ofNullable(table.restriction())).toList();
  }

  /**
   * Those that a run may rely on. After a reset the server may be another, where an OID means
   * another table. Masks stay even so: one too many hides a value, and one too few leaks it.
   */
  public List<Restriction> restrictions(BiPredicate<TableName, Long> sameTable) {
    return tables.stream()
        .flatMap(
            table ->
                Stream.ofNullable(table.restriction())
                    .filter(
                        known ->
                            !run.isEmpty()
                                || known.masks() != null
                                || sameTable.test(table.table(), known.oid())))
        .toList();
  }

  public boolean remembersMasks() {
    return restrictions().stream().anyMatch(restriction -> restriction.masks() != null);
  }

  public boolean followsLog() {
    return !history.equals(WITHOUT_LOG.history);
  }

  /** This point, with the tables of one in another history, all of which are to be read again. */
  public ResumePoint succeeding(ResumePoint other) {
    return reachedBy(
        run,
        position,
        other.tables.stream().map(table -> table.withStatus(TableStatus.INTERRUPTED)).toList(),
        other.shapes);
  }

  /**
   * Has a source start over, as it does with no offset, but with what it remembers of the tables.
   */
  public ResumePoint startingOver() {
    return WITHOUT_LOG.succeeding(this);
  }

  /** Starts over under another topic prefix, with only what restricts its tables. */
  public ResumePoint moved(String from, String to) {
    return WITHOUT_LOG
        .reachedBy(
            "",
            Lsn.ZERO,
            tables.stream()
                .filter(table -> table.restriction() != null)
                .map(table -> table.withTopic(to + table.topic().substring(from.length())))
                .toList(),
            List.of())
        .startingOver();
  }

  public String server() {
    return history.split(":", 2)[0];
  }

  public boolean onServer(String systemId) {
    return history.startsWith(systemId + ":");
  }

  public ResumePoint on(Timeline next) {
    return new ResumePoint(history, next, run, position, tables, shapes);
  }

  /** Whether a slot that is confirmed this far still has the log from here on. */
  public boolean heldBy(Lsn confirmed) {
    return !position.before(confirmed);
  }

  /**
   * How far a run may confirm the slot, given that Connect has stored this. A replaced run's late
   * offset can be ahead of the ones that will overwrite it.
   */
  public Optional<Lsn> confirmableBy(String current) {
    return run.equals(current) ? Optional.of(position) : Optional.empty();
  }

  /**
   * Moves on to where a later run confirmed the slot, given that a zombie's offset has overwritten
   * that run's. Reads start again, since their queues lack the changes in between.
   */
  public ResumePoint caughtUpWith(Lsn confirmed) {
    return heldBy(confirmed)
        ? this
        : reachedBy(
            run, confirmed, tables.stream().map(TableProgress::withoutRead).toList(), shapes);
  }

  ResumePoint reachedBy(
      String current, Lsn reached, List<TableProgress> progress, List<Shape> passed) {
    return new ResumePoint(history, timeline, current, reached, progress, passed);
  }
}
