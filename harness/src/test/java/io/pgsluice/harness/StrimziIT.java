package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.model.Json;
import io.strimzi.api.kafka.model.connect.KafkaConnectSpec;
import io.strimzi.api.kafka.model.connector.KafkaConnectorSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's {@code kubectl} commands, and what they store. No operator acts on it. */
class StrimziIT {
  /** Strimzi's classes would keep a field that they do not know. */
  private static final ObjectMapper STRICT =
      new ObjectMapper()
          .setAnnotationIntrospector(
              new JacksonAnnotationIntrospector() {
                @Override
                public Boolean hasAnySetter(Annotated member) {
                  return false;
                }
              });

  @Test
  void resourcesFitStrimzisModelAndFindTheirSecrets(@TempDir Path folder) throws IOException {
    assumeTrue(ApiServer.available(), "It takes etcd, kube-apiserver and kubectl");
    try (ApiServer cluster = new ApiServer(folder)) {
      cluster.start();
      Stream.of("source", "target").forEach(end -> Disk.write(folder.resolve(end), "a password"));
      ReaderShell shell =
          new ReaderShell(folder)
              .export("KUBECONFIG", cluster.kubeconfig().toString())
              .export("KUBECACHEDIR", "cache")
              .swap("shop.yaml", "examples/pipeline.yaml")
              .bring(
                  "monitoring/jmx-exporter.yaml",
                  "deploy/strimzi/connect.yaml",
                  "examples/pipeline.yaml");

      shell.run(Recipe.STRIMZI_CLUSTER);
      JsonNode connect = get(cluster, "kafkaconnect/pgsluice").path("spec");
      assertThat(STRICT.treeToValue(connect, KafkaConnectSpec.class).getBuild().getPlugins())
          .hasSize(1);
      assertThatThrownBy(() -> STRICT.readValue("{\"replica\": 1}", KafkaConnectSpec.class))
          .hasMessageContaining("Unrecognized");
      for (String kind : List.of("secret", "configMap")) {
        assertThat(connect.findValues(kind + "KeyRef"))
            .isNotEmpty()
            .allMatch(
                reference ->
                    get(cluster, kind + "/" + reference.path("name").asText())
                        .path("data")
                        .has(reference.path("key").asText()));
      }
      assertConnectorsBelongTo(cluster, "pgsluice");

      shell.run(Recipe.STRIMZI_PIPELINE);
      assertConnectorsBelongTo(cluster, "my-connect");
    }
  }

  private static void assertConnectorsBelongTo(ApiServer cluster, String connect) {
    assertThat(
            get(cluster, "kafkaconnectors", "--selector=strimzi.io/cluster=" + connect)
                .path("items"))
        .map(
            item -> STRICT.convertValue(item.path("spec"), KafkaConnectorSpec.class).getClassName())
        .containsExactlyInAnyOrder(
            "io.pgsluice.source.PostgresSourceConnector", "io.pgsluice.sink.PostgresSinkConnector");
  }

  private static JsonNode get(ApiServer cluster, String... what) {
    return Json.read(
        cluster.kubectl(
            Stream.concat(Stream.of("get", "-ojson"), Stream.of(what)).toArray(String[]::new)),
        JsonNode.class);
  }
}
