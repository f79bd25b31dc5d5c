package io.pgsluice.source.slot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.catalog.Description;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.Finding;
import io.pgsluice.source.table.MaskCoverage;
import io.pgsluice.source.table.Restriction;
import io.pgsluice.source.table.Selector;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Topics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the selected tables, and keeps the publication to those that can be published without harm.
 */
public final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
  private static final int MOST_AT_ONCE = 50;

  private final SourceConfig config;
  private final Selector selector;

  public Publisher(SourceConfig config, Selector selector) {
    this.config = config;
    this.selector = selector;
  }

  public static boolean publicationExists(Session session, SourceConfig config) {
    return Publication.find(session, config.publication()).isPresent();
  }

  public static void createPublication(Session session, SourceConfig config) {
    if (session.standby()) {
      throw SluiceException.fatal(
          "There is no publication "
              + config.publication()
              + ", and a standby cannot create one. On the primary, run this and add the tables: "
              + Publication.createSql(session, config.publication(), ""));
    }
    session.execute(Publication.managedSql(session, config.publication(), config.prefix()));
  }

  /**
   * What an administrator runs to publish a table of their own, in a publication that the role can
   * go on with.
   */
  public static String handOverSql(Session session, SourceConfig config, TableName table) {
    Optional<Publication> found = Publication.find(session, config.publication());
    Publication publication = found.orElseGet(() -> Publication.planned(config.publication()));
    if (publication.entries().values().stream().anyMatch(entry -> entry.table().equals(table))) {
      return "";
    }
    return (found.isPresent()
            ? ""
            : Publication.managedSql(session, config.publication(), config.prefix())
                + publication.alterSql("OWNER TO " + Sql.name(session.text("select current_user"))))
        + publication.addSql(table);
  }

  /**
   * Harmless: drops the slot, and the publication if the source made it, once no table follows the
   * log.
   */
  public static void retire(Session session, SourceConfig config) {
    Slot.find(session, config.slot())
        .filter(Slot::usableHere)
        .ifPresent(slot -> slot.drop(session));
    if (Publication.find(session, config.publication())
        .filter(found -> found.managedBy(config.prefix()))
        .isPresent()) {
      session.execute("drop publication " + Sql.name(config.publication()));
    }
  }

  /**
   * The tables that these settings select, as a source that starts now would find them. It changes
   * nothing.
   */
  public static List<SourceTable> preview(
      Session session, SourceConfig config, List<Restriction> known) {
    return new Publisher(
            config, new Selector(config, new Topics(config.prefix(), Map.of()), "", known))
        .selected(
            session,
            Publication.find(session, config.publication())
                .orElseGet(() -> Publication.planned(config.publication())));
  }

  /** Mends what it may, and returns the selected tables. The session must have a lock timeout. */
  public List<SourceTable> sync(Session session) {
    Publication publication = publication(session);
    List<SourceTable> tables = selected(session, publication);
    List<String> mends = mends(publication, tables);
    if (!mends.isEmpty()) {
      runAll(session, mends);
      publication = publication(session);
      tables = selected(session, publication);
    }
    List<SourceTable> judged = new ArrayList<>();
    for (SourceTable table : tables) {
      boolean unmended =
          table.followsLog()
              && table.problem() == null
              && !(publication.has(table) && table.withoutIdentity().isEmpty());
      judged.add(
          unmended
              ? table.with(
                  List.of(
                      new Finding(
                          SourceConfig.PUBLICATION.name(),
                          "Other sessions' locks on "
                              + table.name()
                              + " keep it from being published. The source goes on trying.")))
              : table);
    }
    return judged;
  }

  private List<SourceTable> selected(Session session, Publication publication) {
    TableChecks checks = new TableChecks(config, session, publication);
    List<SourceTable> tables = new ArrayList<>();
    for (CatalogTable table : Catalog.describe(session, config::selects)) {
      Publication.Entry entry = publication.entries().get(table.oid());
      tables.add(
          checks.judge(
              selector.select(table, session.majorVersion(), entry == null ? 0 : entry.id())));
    }
    selector.settle();
    // A mirror can place no rows before it has the descriptions.
    tables.sort(Comparator.comparing(table -> !table.name().equals(Description.TABLE)));
    Map<Long, TableName> restrictedParents = new HashMap<>();
    tables.stream()
        .filter(SourceTable::narrowed)
        .forEach(
            table ->
                table
                    .catalog()
                    .leaves()
                    .forEach(leaf -> restrictedParents.put(leaf.oid(), table.name())));
    tables.replaceAll(
        table ->
            table.narrowed() || !restrictedParents.containsKey(table.catalog().oid())
                ? table
                : table.with(
                    List.of(
                        new Finding(
                            SourceConfig.TABLES.name(),
                            table.name()
                                + " would send what is left out of "
                                + restrictedParents.get(table.catalog().oid())
                                + ". Take it out of tables, or give it the same filter and"
                                + " columns.exclude."))));
    return MaskCoverage.guardPartitions(tables);
  }

  private Publication publication(Session session) {
    if (!config.followsLog()) {
      return Publication.planned(config.publication());
    }
    return Publication.find(session, config.publication())
        .orElseThrow(
            () ->
                SluiceException.retriable("Publication " + config.publication() + " was dropped"));
  }

  /** Each element must run within one transaction. */
  private List<String> mends(Publication publication, List<SourceTable> tables) {
    List<String> mends = new ArrayList<>();
    Map<Long, Publication.Entry> unselected = new HashMap<>(publication.entries());
    for (SourceTable table : tables.stream().filter(SourceTable::followsLog).toList()) {
      Publication.Entry entry = unselected.remove(table.catalog().oid());
      boolean harmful = !table.withoutIdentity().isEmpty() || table.virtualColumnInIdentity();
      if (table.problem() == null) {
        mends.add(
            table.withoutIdentity().stream().map(TableChecks::setFullSql).collect(joining())
                + (entry == null ? publication.addSql(table.name()) : ""));
      } else if (harmful && entry != null && entry.listed() && publication.owned()) {
        mends.add(publication.dropSql(table.name()));
      }
    }
    if (publication.managedBy(config.prefix())) {
      unselected.values().stream()
          .filter(Publication.Entry::listed)
          .forEach(entry -> mends.add(publication.dropSql(entry.table())));
    }
    mends.removeIf(String::isEmpty);
    return mends;
  }

  /**
   * A commit for each table would take most of the time. Statements that queue the application's
   * behind them go alone.
   */
  private static void runAll(Session session, List<String> mends) {
    Map<Boolean, List<String>> byLightness =
        mends.stream()
            .collect(Collectors.partitioningBy(sql -> sql.startsWith("ALTER PUBLICATION")));
    List<String> light = requireNonNull(byLightness.get(true));
    for (int from = 0; from < light.size(); from += MOST_AT_ONCE) {
      List<String> group = light.subList(from, Math.min(light.size(), from + MOST_AT_ONCE));
      if (!attempt(session, String.join(" ", group)) && group.size() > 1) {
        group.forEach(sql -> attempt(session, sql));
      }
    }
    requireNonNull(byLightness.get(false)).forEach(sql -> attempt(session, sql));
  }

  private static boolean attempt(Session session, String sql) {
    try {
      session.execute(sql);
      LOG.info("Ran {}", sql);
      return true;
    } catch (SluiceException e) {
      // The next look finds the table again, or finds it gone.
      if (!e.lockTimedOut() && !e.catalogMoved() && !e.hasState("42710")) {
        throw e.during("Cannot run " + sql);
      }
      return false;
    }
  }
}
