package io.pgsluice.sink.schema;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.config.SinkConfig;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells the objects that the sink does not touch, and why. */
record Exemptions(Workshop shop) {
  /** What the description and the settings alone decide. */
  static @Nullable String of(Description object, SinkConfig config) {
    return object.leftOut() != null
        ? object.leftOut()
        : object.key() ? null : config.mirror().against(object.kind()).orElse(null);
  }

  /** What the target's own roles decide. */
  Optional<String> ofRole(Item item) {
    if (!item.wanted().ofRole()) {
      return Optional.empty();
    }
    Description wanted = item.wanted();
    if (shop.self().equals(wanted.name())) {
      return Optional.of("The sink never alters its own role.");
    }
    // The name may still be another role's, which is about to be renamed or dropped.
    boolean ours =
        item.is(ObjectKind.ROLE)
            && shop.site()
                .named(item)
                .flatMap(oid -> shop.inventory().holding("pg_authid", oid))
                .isPresent();
    boolean privileged =
        !ours
            && !shop.get(MirrorSettings.PRIVILEGED)
            && shop.session()
                .test(
"""
                    select true from pg_roles r, pg_roles mighty
                    where r.rolname in (?, ?) and pg_has_role(r.oid, mighty.oid, 'member')
          and (mighty.rolsuper or mighty.rolreplication or mighty.rolbypassrls or mighty.rolname = current_user or mighty.rolname ~
            '^(pg_(execute_server_program|(read|write)_server_files|write_all_data)|rds_superuser|cloudsqlsuperuser|azure_pg_admin)$')
limit 1\
""",
                    wanted.name(),
                    Objects.requireNonNullElse(wanted.role(), ""));
    return privileged
        ? Optional.of(
            "It concerns a superuser of the target, or a role as mighty, and roles.privileged is"
                + " false.")
        : Optional.empty();
  }

  /** Whether an object that the source has dropped stays on the target. */
  boolean stays(Item item) {
    Item.Copy copy = item.copy();
    return copy == null
        || item.skipped() != null
        || (item.is(ObjectKind.ROLE) && !copy.created())
        || (item.standsAlone()
            && (!shop.get(MirrorSettings.DROP_GLOBALS) || item.wanted().current()));
  }
}
