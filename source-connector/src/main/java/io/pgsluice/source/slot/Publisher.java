package io.pgsluice.source.slot;

import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Topics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the selected tables, and keeps the publication to those that can be published without harm.
 */
public final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  private final SourceConfig config;
  private final Topics topics;

  public Publisher(SourceConfig config, Topics topics) {
    this.config = config;
    this.topics = topics;
  }

  public static boolean publicationExists(Session session, SourceConfig config) {
    return Publication.find(session, config.publication()).isPresent();
  }

  public static void createPublication(Session session, SourceConfig config) {
    Publication.create(session, config.publication(), config.prefix());
  }

  /** Mends what it may, and returns the selected tables. The session must have a lock timeout. */
  public List<SourceTable> sync(Session session) {
    Publication publication = publication(session);
    List<SourceTable> tables = selected(session, publication);
    TableChecks checks = checks(session, publication);
    List<String> mends = mends(publication, tables, checks);
    if (!mends.isEmpty()) {
      mends.forEach(sql -> attempt(session, sql));
      publication = publication(session);
      tables = selected(session, publication);
      checks = checks(session, publication);
    }
    List<SourceTable> judged = new ArrayList<>();
    for (SourceTable table : tables) {
      String problem =
          checks.of(table).stream().map(TableChecks.Finding::text).collect(joining(" "));
      if (problem.isEmpty() && !(publication.has(table) && table.withoutIdentity().isEmpty())) {
        problem =
            "Other sessions' locks on "
                + table.name()
                + " keep it from being published. The source goes on trying.";
      }
      judged.add(problem.isEmpty() ? table : table.withProblem(problem));
    }
    return judged;
  }

  List<SourceTable> selected(Session session, Publication publication) {
    List<SourceTable> tables = new ArrayList<>();
    for (CatalogTable table : Catalog.describe(session, config::selects)) {
      Publication.Entry entry = publication.entries().get(table.oid());
      tables.add(
          SourceTable.of(
              table,
              topics.of(table.name()),
              session.majorVersion(),
              entry == null ? 0 : entry.id(),
              config.settings().get(SourceConfig.READ_GENERATION, table.name())));
    }
    return tables;
  }

  TableChecks checks(Session session, Publication publication) {
    return new TableChecks(config, publication, session.text("select current_user"));
  }

  private Publication publication(Session session) {
    return Publication.find(session, config.publication())
        .orElseThrow(
            () ->
                SluiceException.retriable("Publication " + config.publication() + " was dropped"));
  }

  /** Each element is one transaction. */
  private List<String> mends(
      Publication publication, List<SourceTable> tables, TableChecks checks) {
    List<String> mends = new ArrayList<>();
    Map<Long, Publication.Entry> unselected = new HashMap<>(publication.entries());
    for (SourceTable table : tables) {
      Publication.Entry entry = unselected.remove(table.catalog().oid());
      boolean harmful = !table.withoutIdentity().isEmpty() || table.virtualColumnInIdentity();
      if (checks.of(table).isEmpty()) {
        mends.add(
            table.withoutIdentity().stream().map(TableChecks::setFullSql).collect(joining())
                + (entry == null ? publication.addSql(table.name()) : ""));
      } else if (harmful && entry != null && entry.listed() && publication.owned()) {
        mends.add(publication.dropSql(table.name()));
      }
    }
    if (publication.manager().equals(Optional.of(config.prefix())) && publication.owned()) {
      unselected.values().stream()
          .filter(Publication.Entry::listed)
          .forEach(entry -> mends.add(publication.dropSql(entry.table())));
    }
    mends.removeIf(String::isEmpty);
    return mends;
  }

  private static void attempt(Session session, String sql) {
    try {
      session.execute(sql);
      LOG.info("Ran {}", sql);
    } catch (SluiceException e) {
      // The next look finds the table again, or finds it gone.
      if (!e.lockTimedOut() && !e.catalogMoved() && !e.hasState("42710")) {
        throw e.during("Cannot run " + sql);
      }
    }
  }
}
