package io.pgsluice.sink.schema;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.config.Setting;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.config.SinkConfig;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What work on an object needs: a session, the inventory and the settings. */
record Workshop(Session session, Inventory inventory, SinkConfig config, String self) {
  /** The kinds whose SQL has expressions, or that must be made by the owner of their table. */
  private static final Set<ObjectKind> OF_OWNER =
      EnumSet.of(
          ObjectKind.TYPE,
          ObjectKind.DOMAIN,
          ObjectKind.DOMAIN_CONSTRAINT,
          ObjectKind.FUNCTION,
          ObjectKind.AGGREGATE,
          ObjectKind.TABLE,
          ObjectKind.SEQUENCE,
          ObjectKind.DEFAULT,
          ObjectKind.VIEW,
          ObjectKind.MATERIALIZED_VIEW,
          ObjectKind.CONSTRAINT,
          ObjectKind.INDEX,
          ObjectKind.FOREIGN_KEY,
          ObjectKind.STATISTICS,
          ObjectKind.TRIGGER,
          ObjectKind.RULE,
          ObjectKind.POLICY);

  private static final String LACKING =
      """
      with need as (select distinct class, id::oid from unnest(?::text[], ?::int8[]) n (class, id)), given (role, home) as (select ?::name, ?::name)
      select format('%s ON SCHEMA %I', wanted, nspname) from given, pg_namespace n, unnest('{USAGE,CREATE}'::text[]) wanted
      where (nspname = home or wanted = 'USAGE' and n.oid in (select id from need where class = 'pg_namespace'))
        and not has_schema_privilege(role, n.oid, wanted)
      union all select 'EXECUTE ON ROUTINE ' || id::regprocedure from given, need
      where class = 'pg_proc' and not has_function_privilege(role, id, 'execute') and (select prorettype = 'trigger'::regtype
        or not prosecdef and prolang in (select oid from pg_language where lanpltrusted) from pg_proc where oid = id)
      union all select 'USAGE ON TYPE ' || id::regtype from given, need where class = 'pg_type' and not has_type_privilege(role, id, 'usage')
      union all select wanted || ' ON ' || id::regclass from given, need join pg_class on oid = id, unnest(?::text[]) wanted
      where class = 'pg_class' and relkind in ('r', 'p', 'v') and not has_table_privilege(role, id, wanted)\
      """;

  Site site() {
    return new Site(session, inventory);
  }

  Actor sink() {
    return Actor.sink(session);
  }

  Workshop on(Session other) {
    return new Workshop(other, inventory, config, self);
  }

  <T> T get(Setting<T> setting) {
    return config.settings().get(setting);
  }

  /** The role that is to own it, or whose table it belongs to. */
  String owner(Description object) {
    return object.owner() == null || !get(MirrorSettings.OWNERS) ? self : object.owner();
  }

  /** Whether the role has the sink's rights. */
  boolean trusted(String role) {
    return role.equals(self)
        || session.test("select rolsuper from pg_roles where rolname = ?", role);
  }

  /**
   * Runs DDL as the object's owner, who may lack some rights that the DDL's author had at the
   * source.
   */
  void asOwner(Item item, Consumer<Actor> ddl) {
    String owner = owner(item.wanted());
    if (owner.equals(self) || !OF_OWNER.contains(item.kind()) || item.wanted().inert()) {
      ddl.accept(sink());
      return;
    }
    Actor actor = new Actor(session, owner);
    try {
      session.inSavepoint(() -> ddl.accept(actor));
    } catch (SluiceException e) {
      if (!e.hasState("42501")) {
        throw e;
      }
      Switch.around(session, lacking(item, owner), () -> ddl.accept(actor));
    }
  }

  private List<Switch> lacking(Item item, String owner) {
    // Altering a table evaluates its checks and indexes too.
    List<Item> direct =
        Stream.concat(
                Stream.of(item),
                item.is(ObjectKind.TABLE)
                    ? inventory.dependents(item.key()).stream()
                        .filter(part -> item.key().equals(part.wanted().holder()))
                    : Stream.empty())
            .flatMap(own -> Stream.concat(Stream.of(own), needs(own)))
            .toList();
    List<Item> needs =
        Stream.concat(
                direct.stream(),
                direct.stream()
                    .flatMap(this::needs)
                    .filter(need -> need.is(ObjectKind.SCHEMA) || need.is(ObjectKind.FUNCTION)))
            .filter(need -> need.copy() != null)
            .toList();
    long[] oids = needs.stream().mapToLong(Item::oid).toArray();
    Stream<Switch> rights =
        session
            .texts(
                LACKING,
                needs.stream().map(Item::catalog).toArray(String[]::new),
                oids,
                owner,
                Objects.requireNonNullElse(item.wanted().schema(), ""),
                item.is(ObjectKind.FOREIGN_KEY)
                    ? new String[] {"REFERENCES"}
                    : item.is(ObjectKind.TRIGGER) ? new String[] {"TRIGGER"} : new String[0])
            .stream()
            .map(
                right ->
                    new Switch(
                        "GRANT " + right + " TO " + Sql.name(owner),
                        "REVOKE " + right + " FROM " + Sql.name(owner)));
    Stream<Switch> policies =
        session
            .texts(
                "select 'ALTER TABLE ' || oid::regclass from pg_class where oid = any"
                    + " (?::int8[]::oid[]) and relforcerowsecurity and pg_get_userbyid(relowner) ="
                    + " ?",
                oids,
                owner)
            .stream()
            .map(
                alter ->
                    new Switch(
                        alter + " NO FORCE ROW LEVEL SECURITY",
                        alter + " FORCE ROW LEVEL SECURITY"));
    return Stream.concat(rights, policies).toList();
  }

  private Stream<Item> needs(Item item) {
    return item.wanted().needs().stream().flatMap(key -> inventory.find(key).stream());
  }
}
