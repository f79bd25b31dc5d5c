package io.pgsluice.harness.stack;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.stream.Stream;

/** The SASL users of a guarded broker. All but the administrator can do only what ACLs allow. */
public final class Logins {
  static final String PROTOCOL = "SASL_PLAINTEXT";
  static final String ADMINISTRATOR = "worker";
  private static final String MODULE =
      "org.apache.kafka.common.security.plain.PlainLoginModule required ";

  private Logins() {}

  public static String password(String user) {
    return "hush-" + user;
  }

  public static String jaas(String user, String password) {
    return MODULE + "username=\"" + user + "\" password=\"" + password + "\";";
  }

  public static Map<String, String> of(String user) {
    return Map.of(
        "security.protocol",
        PROTOCOL,
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        jaas(user, password(user)));
  }

  /** A client's properties. */
  public static String text(String user) {
    return of(user).entrySet().stream()
        .map(setting -> setting.getKey() + "=" + setting.getValue() + "\n")
        .collect(joining());
  }

  static String ofBroker() {
    return """
    listener.security.protocol.map=CONTROLLER:PLAINTEXT,%1$s:%1$s
    inter.broker.listener.name=%s
    sasl.enabled.mechanisms=PLAIN
    sasl.mechanism.inter.broker.protocol=PLAIN
    listener.name.sasl_plaintext.plain.sasl.jaas.config=%s
    authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
    super.users=User:%s;User:ANONYMOUS
    """
        .formatted(
            PROTOCOL,
            jaas(ADMINISTRATOR, password(ADMINISTRATOR))
                .replace(
                    ";",
                    Stream.of(ADMINISTRATOR, "source", "sink", "reader")
                            .map(user -> " user_" + user + "=\"" + password(user) + "\"")
                            .collect(joining())
                        + ";"),
            ADMINISTRATOR);
  }

  /** Connectors get no login from it. */
  static String ofWorker() {
    return text(ADMINISTRATOR)
        + Stream.of("producer", "consumer", "admin")
            .map(
                client ->
                    client
                        + ".security.protocol="
                        + PROTOCOL
                        + "\n"
                        + client
                        + ".sasl.mechanism=PLAIN\n")
            .collect(joining());
  }
}
