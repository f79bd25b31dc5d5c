package io.pgsluice.cli.pipeline;

import io.pgsluice.config.Settings;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.slot.Slot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes a pipeline off its cluster and its source. */
public record Removal(Deployment deployment, Databases databases) {
  /**
   * The source is reached first and the connectors go last, so that whatever fails, this can run
   * again. Returns what it did.
   */
  public List<String> delete(boolean inSourceToo) {
    if (inSourceToo) {
      databases.source();
    }
    List<Side> deployed =
        Stream.of(Side.values())
            .filter(side -> deployment.config(side).filter(side::runs).isPresent())
            .toList();
    List<String> done = new ArrayList<>();
    if (deployed.contains(Side.SOURCE)) {
      // A pipeline of the same name would take them for its own.
      new Operations(deployment, databases).startOver();
    }
    if (inSourceToo) {
      done.addAll(retire());
    }
    for (Side side : deployed) {
      deployment.connect().delete(side.connectorOf(deployment.name()));
      done.add("Deleted connector " + side.connectorOf(deployment.name()));
    }
    return done;
  }

  /** Harmless: removes what the stopped source has in its database. Returns what it did. */
  public List<String> retire() {
    SourceConfig config = databases.pipeline().sourceConfig();
    Session source = databases.source();
    Optional<Pipeline> rival =
        deployment
            .others()
            .filter(
                other ->
                    other.sourceConfig().slot().equals(config.slot())
                        && Objects.equals(
                            other.source().get(Settings.DSN.name()),
                            databases.pipeline().source().get(Settings.DSN.name())))
            .findAny();
    if (rival.isPresent()) {
      return List.of(
          "Left slot "
              + config.slot()
              + " and its publication, which "
              + rival.get().name()
              + " uses too");
    }
    List<String> done = new ArrayList<>();
    new Patience(Duration.ofSeconds(30))
        .until(
            () ->
                slot(config)
                    .filter(Slot::active)
                    .map(
                        slot ->
                            "Something still streams from slot "
                                + slot.name()
                                + ". Stop that first"));
    boolean hadSlot = slot(config).isPresent();
    boolean hadPublication = Publisher.publicationExists(source, config);
    source.execute("set lock_timeout = '2s'");
    Publisher.retire(source, config);
    if (hadSlot) {
      done.add("Dropped slot " + config.slot());
    }
    if (hadPublication) {
      done.add(
          Publisher.publicationExists(source, config)
              ? "Left publication " + config.publication() + ", which the source did not make"
              : "Dropped publication " + config.publication());
    }
    if (config.capture().any()) {
      removeCapture(config).ifPresent(done::add);
    }
    return done;
  }

  private Optional<String> removeCapture(SourceConfig config) {
    Session source = databases.source();
    Optional<Boolean> owned =
        source.first(
            "select pg_has_role(relowner, 'usage') from pg_class c join pg_namespace n on n.oid ="
                + " relnamespace where nspname = 'pgsluice' and relname = 'objects'",
            row -> row.getBoolean(1));
    if (owned.isEmpty()) {
      return Optional.empty();
    }
    // One that has all tables, or that was not ours to drop, counts while some slot may read it.
    List<String> users =
        source.texts(
            """
            select pubname from pg_publication_tables join pg_publication using (pubname)
            where schemaname = 'pgsluice' and tablename = 'objects' and (pubname <> ? and not puballtables
              or exists (select from pg_replication_slots where database = current_database() and plugin = 'pgoutput'))\
            """,
            config.publication());
    if (!users.isEmpty()) {
      return Optional.of("Left the capture, which publication " + users.get(0) + " still has");
    }
    if (!owned.get()) {
      return Optional.of(
          "Left the capture, which an administrator made. Have one run: SELECT"
              + " pgsluice.remove_capture();");
    }
    source.execute("select pgsluice.remove_capture()");
    return Optional.of("Removed the capture and its triggers");
  }

  private Optional<Slot> slot(SourceConfig config) {
    return Slot.find(databases.source(), config.slot()).filter(Slot::usableHere);
  }
}
