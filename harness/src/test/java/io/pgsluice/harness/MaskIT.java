package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Kafka;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.model.Json;
import io.pgsluice.source.order.ResumePoint;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every clear value has the word {@code planted} in it. */
class MaskIT {
  private static final String KEY = "a key of sixteen or more";
  private static final String HASH = "left(encode(hmac(%s, '" + KEY + "', 'sha256'), 'hex'), 32)";

  @ParameterizedTest
  @ValueSource(strings = {"warehouse", "packed"})
  void noClearValueReachesKafkaOrTheLog(String example) {
    try (Replication shop =
        TestStack.replication(
            """
            create extension pgcrypto;
            create table users (login text primary key, n int, mail varchar(60) unique, bio text, profile text);
            alter table users alter bio set storage external;
            insert into users select 'planted' || n, n, 'planted@' || n, repeat('planted', 500), '{"card": "planted", "n": 1}' from generate_series(1, 400) n;
            create table visits (login text, place text) partition by list (place);
            create table visits_a partition of visits for values in ('planted place');
            alter table visits replica identity full; alter table visits_a replica identity full;
            insert into visits values ('planted1', 'planted place'), ('planted2', 'planted place');
            """)) {
      shop.useExample(example);
      shop.setSource(
          """
          producer.override.compression.type=none
          chunk.rows=1
          max.connections=1
          mask.key=%s
          mask.*.*.login=hash
          mask.public.users.mail=template(user-{login}@example.com)
          mask.public.users.bio=partial(0, 2)
          mask.public.users.profile=json($.card = redact)
          mask.visits.place=redact
          mask.public.visits.*=null\
          """
              .formatted(KEY));
      shop.setSink("deletes=hard");
      startAndInterruptTheRead(shop);
      String hash = HASH.formatted("login");
      String users =
          "select "
              + hash
              + ", n, 'user-' || "
              + hash
              + " || '@example.com', repeat('*', length(bio) - 2) || 'ed',"
              + " '{\"card\":\"***\",\"n\":1}' from users";
      TestStack.awaitSame(shop, users, "select login, n, mail, bio, profile from users");

      shop.source()
          .execute(
              """
              update users set n = -n where n < 5; update users set login = 'planted anew' where n = 7; delete from users where n = 8;
              delete from visits where login = 'planted2';
              alter table visits add later text default 'planted fill';
              alter table users rename mail to contact;
              insert into users values ('planted last', 0, 'planted@last', 'planted', '{"card": "planted", "n": 1}')\
              """);
      TestStack.awaitSame(shop, users, "select login, n, contact, bio, profile from users");
      TestStack.awaitSame(
          shop,
          "select " + hash + ", '***', null from visits",
          "select login, place, later from visits");

      shop.source().execute("update users set profile = 'planted, and no JSON' where n = 9");
      TestStack.awaitReason(shop, "users", "the mask of column profile failed");
      shop.source()
          .execute(
              "delete from users where n = 9; alter table users rename contact to mail; alter table"
                  + " users add email_v2 text default 'planted'; create table users_backup (id"
                  + " serial primary key, copy text default 'planted'); insert into users_backup"
                  + " default values");
      TestStack.awaitReason(
          shop, "users_backup", "not sent until these columns have a mask: id, copy");
      TestStack.awaitReport(shop, "public.users.email_v2");
      shop.eventually(
          () ->
              assertThat(shop.connect().offsets(shop.sourceName()).toString())
                  .contains("users_backup"));
      TestStack.stopSource(shop);
      assertThatThrownBy(() -> shop.connect().resetOffsets(shop.sourceName()))
          .hasMessageContaining("A reset would forget");
      shop.setSource("chunk.rows=1000\nmask.public.users.email_v2=constant(none)");
      shop.start();
      assertThat(new Cli(shop).exactly("reset", shop.name()).all()).contains("Reading all");
      TestStack.awaitSame(
          shop,
          users.replace(" from users", ", 'none' from users"),
          "select login, n, mail, bio, profile, email_v2 from users");
      TestStack.awaitReason(shop, "users_backup", "not sent until");

      Kafka kafka = TestStack.STACK.kafka();
      assertThat(kafka.holding("@example.com", shop.name() + "."))
          .as("the search finds what is there")
          .isNotEmpty();
      assertThat(kafka.holding("planted", shop.name() + ".", "connect-")).isEmpty();
      assertThat(Json.write(ResumePoint.fromOffset(offset(shop)))).doesNotContain("planted");
      assertThat(Disk.read(kafka.worker().log())).doesNotContain("planted", KEY);
    }
  }

  /** So that a place within the read is stored, and opened again. */
  private static void startAndInterruptTheRead(Replication shop) {
    shop.source()
        .execute(
            "insert into users select 'planted' || n, n, 'planted@' || n, 'planted', '{\"card\": 1,"
                + " \"n\": 1}' from generate_series(401, 6000) n");
    shop.start();
    shop.eventually(
        () -> assertThat(shop.connect().offsets(shop.sourceName()).toString()).contains("sealed"));
    shop.setSource("chunk.rows=1000");
    shop.start();
  }

  @SuppressWarnings("unchecked")
  private static Map<String, ?> offset(Replication shop) {
    return Json.read(
        shop.connect().offsets(shop.sourceName()).findParent("shapes").toString(), Map.class);
  }

  @Test
  void namesAndPartitionsOpenNoWayRoundAMask() {
    try (Replication shop =
        TestStack.mirror(
            """
            create table people (id int primary key, ssn text, notes text); insert into people values (1, 'planted', 'open');
            create table users (id int primary key, mail text); insert into users values (1, 'planted');
            create table log (id int primary key, who text) partition by range (id);
            create table log_old (id int primary key, who text); insert into log_old values (1, 'planted');
            alter table users add fill text default 'planted'; alter table users alter fill drop default\
            """)) {
      shop.setSource(
          """
          producer.override.compression.type=none
          mask.people.*=redact
          mask.people.id=none
          mask.people.notes=none
          mask.users.*=none
          mask.users.mail=redact
          mask.users.fill=redact
          mask.log_old.who=redact\
          """);
      shop.start();
      TestStack.awaitRows(shop, "select ssn, notes from people", "(***,open)");
      TestStack.awaitRows(shop, "select mail, fill from users", "(***,***)");
      TestStack.awaitRows(shop, "select who from log_old", "(***)");
      shop.source()
          .execute(
              """
              alter table people drop notes; alter table people rename ssn to notes; insert into people values (2, 'planted');
              alter table users add loud text generated always as (mail || '!') stored; insert into users values (2, 'planted');
              alter table log attach partition log_old for values from (0) to (9); insert into log values (2, 'planted')\
              """);
      TestStack.awaitRows(shop, "select notes from people", "(***)", "(***)");
      TestStack.awaitRows(shop, "select loud from users", "(***!)", "(***!)");
      TestStack.awaitRows(shop, "select who from log", "(***)", "(***)");
      assertThat(TestStack.STACK.kafka().holding("planted", shop.name() + ".")).isEmpty();
    }
  }

  @Test
  void maskThatDoesNotSuitItsColumnIsRefused() {
    try (Replication shop =
        TestStack.replication(
            """
            create table users (id int primary key, mail text, code varchar(8) unique, born date, cost numeric(4, 2), secret text,
              shouted text generated always as (upper(secret)) stored);
            create unique index on users (lower(mail))\
            """)) {
      Map.of(
              "id=number(1, 9)",
              "part of the key",
              "mail=email",
              "It is unique",
              "code=hash",
              "It is unique",
              "born=name",
              "cannot hold the results",
              "cost=constant(1)",
              "as Postgres prints it: 1.00",
              "born=choice(never)",
              "no value of its type",
              "maill=hash",
              "Did you mean mail?",
              "secret=redact",
              "have a mask: shouted",
              "z*=null",
              "No column matches",
              "mail=",
              "put it in quotes")
          .forEach(
              (setting, problem) -> {
                Map<String, String> config = new HashMap<>(shop.sourceConfig());
                config.putAll(
                    Map.of(
                        "mask.key",
                        KEY,
                        "mask.public.users." + setting.split("=", 2)[0],
                        setting.split("=", 2)[1]));
                assertThat(shop.connect().validate(config).messages())
                    .as(setting)
                    .singleElement()
                    .asString()
                    .contains(problem);
              });
      shop.setSource("mask.strict=true\nmask.public.users.id=hash");
      assertThat(shop.connect().validate(shop.sourceConfig()).messages())
          .anyMatch(text -> text.startsWith("mask.key: Set it"))
          .anyMatch(text -> text.contains("have a mask: mail, code, born"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"warehouse", "mirror"})
  void joinsHoldAndVerifyUnderstands(String layout) {
    try (Replication shop =
        TestStack.replication(
            """
            create table users (id int primary key, name char(12), born timestamptz, pay numeric(8, 2), doc jsonb, token uuid, raw bytea);
            create table orders (n int primary key, owner bigint references users, state text);
            insert into users select n * 1000, 'planted', now(), 1, '{"a": {"mail": "planted"}, "b": 1.50}', gen_random_uuid(), 'planted' from generate_series(1, 99) n;
            insert into orders select id, id, 'planted' from users\
            """)) {
      Cli cli = new Cli(shop);
      Disk.write(cli.secrets(), Disk.read(cli.secrets()) + "\nmask=" + KEY);
      cli.declare(
          """
          source:
            ref: db
            maskKey: ${file:%s:mask}
            config: {roles.capture: false}
            streams:
              - name: users
                masks: {id: hash, name: Name, born: 'date(1950-01-01, 2000-01-01)', pay: 'number(1, 999)', doc: json($.a.mail = email), token: hash, raw: hash}
              - name: orders
                masks: {owner: hash, state: 'choice(open, paid)'}
          destination: {ref: db, layout: %s, deletes: hard}
          """
              .formatted(cli.secrets(), layout));
      cli.expect(0, "apply");
      shop.source()
          .execute(
              "update users set pay = 2 where id = 1000; delete from orders where n = 2000; delete"
                  + " from users where id = 2000");
      cli.expect(0, "verify --wait");
      TestStack.awaitRows(
          shop,
          "select count(*), count(*) filter (where id = n or users::text || orders::text like"
              + " '%planted%') from orders join users on id = owner",
          "(98,0)");
      String id =
          shop.target()
              .text(
                  "update users set name = 'tampered' where id = (select min(id) from users)"
                      + " returning id");
      shop.target().execute("update orders set state = 'lost' where n = 5000");
      assertThat(cli.expect(0, "verify --repair").out())
          .contains("changed: id = " + id, "changed: n = 5000", "2 equal");

      shop.source().execute("alter table orders rename state to stage");
      assertThat(cli.expect(1, "plan").out())
          .contains("Column state of public.orders is named stage now");
      Disk.write(cli.file(), Disk.read(cli.file()).replace(", state: 'choice(open, paid)'", ""));
      assertThat(cli.expect(0, "apply").out())
          .contains("not sent until they have a mask, which may be none: stage");
      shop.source().execute("insert into orders values (7, null, 'planted')");
      TestStack.awaitRows(
          shop, "select orders::text like '%planted%' from orders where n = 7", "(f)");
    }
  }
}
