package io.pgsluice.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.example.Transactions;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.model.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Other readers of the topics. {@link LineSink} stands in for those that write to other systems.
 */
class FanOutIT {
  private static final String ITEMS =
      "create table items (id int primary key, note text); insert into items values (1, 'read')";
  private static final String CHANGES =
      "update items set note = 'changed'; insert into items values (2, 'new'); delete from items"
          + " where id = 1";
  private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";

  @Test
  void examplesGiveTheirConnectorsRowsAndChanges() {
    try (Replication shop = TestStack.loaded(ITEMS)) {
      shop.source().execute(CHANGES);
      Path search = toFile(shop, "search", Checkout.example("search", "sink"));
      Path webhook = toFile(shop, "webhook", Checkout.example("webhook", "sink"));
      shop.eventually(
          () ->
              assertThat(Disk.read(search).lines())
                  .containsExactly(
                      "1 {note=read, id=1}",
                      "1 {note=changed, id=1}",
                      "2 {note=new, id=2}",
                      "1 null",
                      "1 null"));
      shop.eventually(
          () ->
              assertThat(
                      Disk.read(webhook)
                          .lines()
                          .map(
                              line ->
                                  Json.read(line.split(" ", 2)[1], JsonNode.class)
                                      .path("op")
                                      .asText()))
                  .containsExactly("r", "u", "c", "d"));
    }
  }

  @Test
  void transformsWorkOnReadersAndAreRefusedOnTheSource() {
    try (Replication shop = TestStack.replication(ITEMS)) {
      String router =
"""
transforms=route
transforms.route.type=org.apache.kafka.connect.transforms.RegexRouter
transforms.route.regex=.*
transforms.route.replacement=all
""";
      shop.setSource(router);
      assertThat(shop.connect().validate(shop.sourceConfig()).messages())
          .singleElement()
          .asString()
          .contains("may only change headers");
      shop.sourceConfig().keySet().removeIf(name -> name.startsWith("transforms"));
      shop.setSource("key.converter=" + JSON + "\nvalue.converter=" + JSON);
      shop.setSink("key.converter=" + JSON + "\nvalue.converter=" + JSON);
      shop.setSink(router);
      shop.start();
      shop.awaitEqual();
      shop.source().execute(CHANGES);
      shop.awaitEqual();
      Path flat =
          toFile(
              shop,
              "flat",
              Map.of(
                  "transforms",
                  "flat",
                  "transforms.flat.type",
                  "io.debezium.transforms.ExtractNewRecordState",
                  "transforms.flat.add.fields",
                  "op,table"));
      shop.eventually(
          () ->
              assertThat(Disk.read(flat).lines())
                  .containsExactly(
                      "Struct{id=1} Struct{id=1,note=read,__op=r,__table=items}",
                      "Struct{id=1} Struct{id=1,note=changed,__op=u,__table=items}",
                      "Struct{id=2} Struct{id=2,note=new,__op=c,__table=items}",
                      "Struct{id=1} null"));
    }
  }

  @Test
  void consumerSeesWholeTransactionsOnceThroughARestart() {
    try (Replication shop =
        TestStack.replication(
            "create table debits (id int primary key); create table credits (id int primary"
                + " key)")) {
      shop.setSource("topic.creation.default.partitions=3");
      shop.start();
      shop.awaitEqual();
      AtomicInteger next = new AtomicInteger();
      List<String> seen = new ArrayList<>();
      try (Transactions consumer =
          new Transactions(TestStack.STACK.kafka().bootstrap(), shop.name())) {
        IntConsumer awaitSeen =
            count ->
                shop.eventually(
                    () -> {
                      consumer.poll(
                          changes ->
                              seen.add(
                                  changes.stream()
                                      .map(
                                          change ->
                                              change.at("/source/table").asText()
                                                  + change.at("/after/id"))
                                      .collect(joining(" "))));
                      assertThat(seen).hasSizeGreaterThanOrEqualTo(count);
                    });
        try (Workload writes =
            new Workload(
                shop.newSourceSession(),
                () ->
                    "insert into debits values (%1$d); insert into credits values (%1$d), (-%1$d); select pg_sleep(0.01)"
                        .formatted(next.incrementAndGet()))) {
          awaitSeen.accept(30);
          shop.connect().restartTasks(shop.sourceName());
          awaitSeen.accept((int) writes.transactions() + 60);
        }
        awaitSeen.accept(next.get());
      }
      assertThat(seen)
          .isEqualTo(
              IntStream.rangeClosed(1, next.get())
                  .mapToObj(n -> "debits" + n + " credits" + n + " credits-" + n)
                  .toList());
    }
  }

  private static Path toFile(Replication shop, String name, Map<String, String> settings) {
    Path file =
        Disk.write(Checkout.root().resolve("harness/target/files/" + shop.name() + name), "");
    Map<String, String> config = new HashMap<>(settings);
    config.putAll(
        Map.of(
            "connector.class",
            LineSink.class.getName(),
            "file",
            file.toString(),
            "topics",
            shop.name() + ".public.items"));
    shop.connect().create(shop.name() + "-" + name, config);
    return file;
  }
}
