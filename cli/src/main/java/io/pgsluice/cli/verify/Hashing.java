package io.pgsluice.cli.verify;

import io.pgsluice.postgres.Session;

/** The hash that both servers compute alike. */
enum Hashing {
  /** Postgres' own, which depends on the encoding and the byte order. */
  QUICK("hashtextextended(%s collate \"C\", 0)"),
  PORTABLE("('x' || left(encode(sha256(convert_to(%s, 'UTF8')), 'hex'), 16))::bit(64)::int8");

  private final String template;

  Hashing(String template) {
    this.template = template;
  }

  static Hashing between(Session source, Session target) {
    String probe =
        "select current_setting('server_encoding') || " + QUICK.of("'several words long'");
    return source.text(probe).equals(target.text(probe)) ? QUICK : PORTABLE;
  }

  String of(String textSql) {
    return String.format(template, textSql);
  }
}
