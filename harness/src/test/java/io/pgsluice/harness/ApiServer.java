package io.pgsluice.harness;

import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A Kubernetes API server with no nodes, which takes Strimzi's kinds with any fields. */
final class ApiServer implements AutoCloseable {
  private static final String KIND =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: %2$s.kafka.strimzi.io}
      spec:
        group: kafka.strimzi.io
        scope: Namespaced
        names: {kind: %1$s, plural: %2$s}
        versions:
          - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
      """;

  private final Path folder;
  private final List<Process> processes = new ArrayList<>();

  ApiServer(Path folder) {
    this.folder = folder;
  }

  static boolean available() {
    return Stream.of("etcd", "kube-apiserver", "kubectl")
        .allMatch(
            program ->
                Stream.of(System.getenv("PATH").split(":"))
                    .anyMatch(path -> Files.isExecutable(Path.of(path, program))));
  }

  Path kubeconfig() {
    return folder.resolve("kubeconfig");
  }

  void start() throws IOException {
    String etcd = "http://127.0.0.1:" + Ports.free();
    int port = Ports.free();
    Command.run(folder, List.of("openssl", "genrsa", "-out", "accounts.key", "2048"));
    Disk.write(folder.resolve("tokens.csv"), "token,admin,1,system:masters\n");
    Disk.write(
        kubeconfig(),
        """
        clusters: [{name: local, cluster: {server: 'https://127.0.0.1:%d', insecure-skip-tls-verify: true}}]
        users: [{name: admin, user: {token: token}}]
        contexts: [{name: local, context: {cluster: local, user: admin}}]
        current-context: local
        """
            .formatted(port));
    spawn(
        "etcd",
        "--listen-client-urls=" + etcd,
        "--advertise-client-urls=" + etcd,
        "--listen-peer-urls=http://127.0.0.1:" + Ports.free());
    spawn(
        "kube-apiserver",
        "--etcd-servers=" + etcd,
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--secure-port=" + port,
        "--cert-dir=.",
        "--token-auth-file=tokens.csv",
        "--service-account-issuer=local",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key");
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreException(IllegalStateException.class)
        .untilAsserted(() -> kubectl("get", "namespace", "default"));
    for (String kind : List.of("KafkaConnect", "KafkaConnector")) {
      String file =
          Disk.write(
                  folder.resolve(kind), KIND.formatted(kind, kind.toLowerCase(Locale.ROOT) + "s"))
              .toString();
      kubectl("apply", "-f", file);
      kubectl("wait", "--for=condition=Established", "-f", file);
    }
  }

  String kubectl(String... arguments) {
    return Command.run(
        folder,
        Stream.concat(
                Stream.of("kubectl", "--kubeconfig=" + kubeconfig(), "--cache-dir=cache"),
                Stream.of(arguments))
            .toList());
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }

  private void spawn(String... command) throws IOException {
    processes.add(
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(command[0] + ".log").toFile())
            .start());
  }
}
