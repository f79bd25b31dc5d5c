package io.pgsluice.source.config;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.wire.Conversion;
import java.util.Arrays;
import java.util.regex.PatternSyntaxException;

/** Refuses those of Connect's own settings that would break the protocol. */
final class ConnectChecks {
  private static final String IN_FLIGHT = "producer.override.max.in.flight.requests.per.connection";
  private static final String ACKS = "producer.override.acks";

  private ConnectChecks() {}

  static void check(Settings settings, String controlTopic, Problems problems) {
    if (settings.connect("errors.tolerance").equalsIgnoreCase("all")) {
      problems.add(
          "errors.tolerance",
          "With all, Connect silently drops rows that it cannot send. Use none");
    }
    if (settings.connect("transaction.boundary").equalsIgnoreCase("interval")) {
      problems.add(
          "transaction.boundary",
          "Barriers wait for acknowledgements, which interval holds back. Use poll");
    }
    Arrays.stream(settings.connect("transforms").split(","))
        .map(name -> "transforms." + name.strip() + ".type")
        .filter(type -> !settings.connect(type).matches("|(.*\\.)?(InsertHeader|DropHeaders)"))
        .forEach(
            type ->
                problems.add(
                    type,
                    "Barriers count each record on its own topic, so a source's transform may only"
                        + " change headers. Put this one on the connector that reads the topics"));
    if (settings.connect(ACKS).equals("0")) {
      problems.add(ACKS, "Barriers need the offsets that acknowledgements carry. Use all");
    }
    if (!settings.connect(IN_FLIGHT).matches("1?")) {
      problems.add(
          IN_FLIGHT,
          "With more, a retry can reorder records, and on a new topic even an idempotent producer"
              + " can stall for good. Use 1");
    }
    String policy = "topic.creation." + creationGroup(settings, controlTopic) + ".cleanup.policy";
    if (settings.connect(policy).contains("compact")) {
      problems.add(
          policy,
          "It would compact "
              + controlTopic
              + ", which loses barriers. Give that topic a group of its own");
    }
  }

  static void checkForFrames(Settings settings, Problems problems) {
    if (Conversion.ofValues(settings) != Conversion.OWN) {
      problems.add(
          "value.converter",
          "Packed records are bytes. Set it to " + Conversion.PASS_THROUGH + ", on the sink too");
    }
    String policy = "topic.creation.default.cleanup.policy";
    if (settings.connect(policy).contains("compact")) {
      problems.add(
          policy, "Packed records have no key, so a compacted topic refuses them. Use delete");
    }
  }

  private static String creationGroup(Settings settings, String topic) {
    return Arrays.stream(settings.connect("topic.creation.groups").split(","))
        .map(String::strip)
        .filter(
            group ->
                lists(settings, group, "include", topic)
                    && !lists(settings, group, "exclude", topic))
        .findFirst()
        .orElse("default");
  }

  private static boolean lists(Settings settings, String group, String list, String topic) {
    try {
      return topic.matches(
          settings.connect("topic.creation." + group + "." + list).replaceAll("\\s*,\\s*", "|"));
    } catch (PatternSyntaxException reportedByConnect) {
      return false;
    }
  }
}
