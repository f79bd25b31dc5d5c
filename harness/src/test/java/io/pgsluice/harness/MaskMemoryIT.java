package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Replication;
import org.junit.jupiter.api.Test;

/**
 * What has been masked or withheld stays so through changes of the settings, until a rule says
 * otherwise.
 */
class MaskMemoryIT {
  private static final String USERS =
      "create table users (id int primary key, mail text); insert into users values (1, 'planted')";

  private static void start(Replication shop, String rules) {
    shop.setSource("producer.override.compression.type=none\n" + rules);
    shop.start();
    TestStack.awaitRows(shop, "select mail from users", "(***)");
  }

  private static void assertResetIsRefused(Replication shop) {
    TestStack.stopSource(shop);
    assertThatThrownBy(() -> shop.connect().resetOffsets(shop.sourceName()))
        .hasMessageContaining("A reset would forget");
  }

  private static void assertNothingLeaks(Replication shop, int id) {
    shop.source().execute("insert into users values (" + id + ", 'planted')");
    TestStack.awaitRows(shop, "select id from users where id = " + id, "(" + id + ")");
    assertThat(TestStack.STACK.kafka().holding("planted", shop.name() + ".")).isEmpty();
  }

  @Test
  void lastMasksColumnAndAWaitingTableStayWithheldThroughAReset() {
    try (Replication shop = TestStack.replication(USERS)) {
      start(shop, "mask.users.mail=redact");
      shop.source()
          .execute(
              "create table backup (like users including all); insert into backup table users");
      TestStack.awaitReason(shop, "backup", "not sent until");
      TestStack.awaitStored(shop);
      shop.sourceConfig().remove("mask.users.mail");
      shop.start();
      TestStack.awaitReport(shop, "public.users.mail");
      assertResetIsRefused(shop);
      assertThat(new Cli(shop).exactly("reset", shop.name()).code()).isZero();
      assertNothingLeaks(shop, 2);
      TestStack.awaitReason(shop, "backup", "not sent until");

      shop.setSource("mask.users.mail=none\nmask.backup.*=none");
      shop.start();
      shop.awaitEqual();
      TestStack.awaitStored(shop);
      TestStack.reset(shop.sourceName());
      shop.source().execute("insert into users values (3, 'open')");
      shop.awaitEqual();
    }
  }

  @Test
  void wildcardNeitherUnmasksAColumnNorAllowsAReset() {
    try (Replication shop = TestStack.replication(USERS)) {
      start(shop, "mask.strict=true\nmask.users.mail=redact\nmask.users.*=none");
      TestStack.awaitStored(shop);
      shop.sourceConfig().remove("mask.users.mail");
      shop.start();
      TestStack.awaitReport(shop, "public.users.mail");
      assertNothingLeaks(shop, 2);
      assertResetIsRefused(shop);

      shop.sourceConfig().remove("mask.users.*");
      shop.setSource("mask.users.id=none\nmask.users.mail=redact");
      shop.start();
      shop.eventually(() -> TestStack.reset(shop.sourceName()));
      assertNothingLeaks(shop, 3);
    }
  }

  @Test
  void newPrefixSendsNothingThatTheOldOneWithheld() {
    try (Replication shop = TestStack.replication(USERS)) {
      start(shop, "mask.users.mail=redact");
      shop.source().execute("alter table users add mail_v2 text default 'planted'");
      TestStack.awaitReport(shop, "public.users.mail_v2");
      TestStack.awaitStored(shop);

      String prefix = shop.name() + ".next";
      shop.setSource("topic.prefix=" + prefix);
      shop.setSink("topics.regex=" + Pipeline.topicsOf(prefix) + "\ntarget.schema=next");
      shop.start();
      TestStack.awaitRows(shop, "select id, mail from next.users", "(1,***)");
      assertResetIsRefused(shop);
      assertThat(new Cli(shop).exactly("reset", shop.name()).code()).isZero();
      shop.source().execute("insert into users values (2, 'planted')");
      TestStack.awaitRows(shop, "select id, mail from next.users", "(1,***)", "(2,***)");
      assertThat(TestStack.STACK.kafka().holding("planted", shop.name() + ".")).isEmpty();
      assertThat(new Cli(shop).exactly("delete", shop.name(), "--yes").code()).isZero();
    }
  }
}
