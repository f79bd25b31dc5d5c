package io.pgsluice.sink.config;

import io.pgsluice.model.TableName;
import java.util.Locale;
import java.util.Optional;

/** Which changes of one table's columns the settings hold. Each answer is the setting that does. */
public record Policy(SinkConfig.SchemaPolicy policy, SinkConfig.TypeChanges types) {
  public static Policy of(SinkConfig config, TableName table) {
    return new Policy(
        config.settings().get(SinkConfig.SCHEMA_POLICY, table),
        config.settings().get(SinkConfig.TYPE_CHANGES, table));
  }

  public boolean ignoresNewColumns() {
    return policy == SinkConfig.SchemaPolicy.IGNORE_NEW;
  }

  public Optional<String> againstAnyChange() {
    return policy == SinkConfig.SchemaPolicy.BLOCK ? Optional.of(named()) : Optional.empty();
  }

  public Optional<String> againstTypeChange(boolean widening) {
    return againstAnyChange()
        .or(
            () ->
                types == SinkConfig.TypeChanges.REFUSE
                    ? Optional.of("type.changes is refuse")
                    : widening || policy == SinkConfig.SchemaPolicy.ALLOW_ALL
                        ? Optional.empty()
                        : Optional.of(named()));
  }

  private String named() {
    return "schema.policy is " + policy.name().toLowerCase(Locale.ROOT);
  }
}
