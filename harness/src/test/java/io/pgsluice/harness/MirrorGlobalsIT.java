package io.pgsluice.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgsluice.harness.stack.Dumps;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Databases and tablespaces, on servers that no other test shares. */
class MirrorGlobalsIT {
  private static final String GLOBALS =
"""
select datname, datdba::regrole::text, datconnlimit, datacl::text,
  (select spcname from pg_tablespace where oid = dattablespace),
  (select setconfig from pg_db_role_setting where setdatabase = d.oid)
from pg_database d where datname ~ '^reports'
union all select spcname, spcowner::regrole::text, 0, spcacl::text, null, spcoptions
from pg_tablespace where spcname = 'fast'\
""";

  @Test
  void theyArriveOnRequestAndAreDroppedOnlyOnAnother() {
    try (OwnServers servers = OwnServers.start("create role analyst")) {
      Replication mirror = servers.replication();
      assumeTrue(
          Dumps.available(TestStack.STACK.binaries()),
          "These binaries of Postgres have no pg_dump");
      String mapped = newDirectory(mirror.target());
      TestStack.run(
          mirror,
"""
create tablespace fast owner analyst location '%s' with (random_page_cost = 1.5);
grant create on tablespace fast to public;
create database reports owner analyst connection limit 7 tablespace fast;
create database reports_old;
alter database reports set work_mem = '9MB';
revoke temporary on database reports from public;
create table t (id int primary key) tablespace fast;
insert into t values (1);
"""
              .formatted(newDirectory(mirror.source())));
      mirror.useExample("mirror");
      mirror.start();
      TestStack.awaitRows(
          mirror,
          "select state from pgsluice._sluice_objects where name in ('fast', 'reports')",
          "(\"left out\")",
          "(\"left out\")");
      mirror.awaitEqual();
      TestStack.awaitRows(mirror, GLOBALS);

      mirror.setSource("databases.capture=true\ntablespaces.capture=true");
      mirror.setSink("tablespaces.map=fast=" + mapped);
      mirror.start();
      TestStack.awaitSame(mirror, GLOBALS, GLOBALS);
      TestStack.awaitRows(
          mirror,
          "select pg_tablespace_location(reltablespace) from pg_class where relname = 't'",
          "(" + mapped + ")");

      TestStack.run(
          mirror, "drop database reports_old; alter database reports rename to reports_new");
      String names = "select datname from pg_database where datname ~ '^reports'";
      TestStack.awaitRows(
          mirror,
          "select name from pgsluice._sluice_objects where name ~ '^reports'",
          "(reports_new)");
      TestStack.awaitRows(mirror, names, "(reports_old)", "(reports_new)");

      mirror.setSink("globals.drop=true");
      mirror.start();
      TestStack.run(mirror, "alter table t set tablespace pg_default; insert into t values (2)");
      mirror.awaitEqual();
      TestStack.run(mirror, "drop database reports_new; drop tablespace fast");
      TestStack.awaitRows(
          mirror,
          names + " union all select spcname from pg_tablespace where spcname = 'fast'",
          "(reports_old)");
    }
  }

  /** The server makes it, so that it belongs to the server's user. */
  private static String newDirectory(Session server) {
    server.execute("copy (select where false) to program 'mkdir ../space'");
    return Path.of(server.text("show data_directory")).resolveSibling("space").toString();
  }
}
