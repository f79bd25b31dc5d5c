package io.pgsluice.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DsnTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgres://ann:p%40ss+w%20rd@db.example:6432/shop?sslmode=require",
        "  POSTGRESQL://ann:p@ss+w rd@db.example:6432/shop?sslmode=require\r\n",
        "host=db.example port = 6432\n DBNAME=shop user=ann password='p@ss+w rd' sslmode=require",
        "jdbc:postgresql://db.example:6432/shop?user=ann&password=p%40ss%2Bw+rd&sslmode=require"
      })
  void everyFormGivesTheSameConnection(String text) {
    Dsn dsn = Dsn.parse(text);
    assertThat(dsn).hasToString("db.example:6432/shop");
    assertThat(dsn.properties())
        .isEqualTo(Map.of("user", "ann", "password", "p@ss+w rd", "sslmode", "require"));
  }

  @Test
  void takesSeveralHostsAndLibpqNames() {
    Dsn dsn =
        Dsn.parse(
            "postgres://a,[::1]:5433/my%20db?target_session_attrs=read-write&connect_timeout=3");
    assertThat(dsn).hasToString("a:5432,[::1]:5433/my+db");
    assertThat(dsn.properties())
        .isEqualTo(Map.of("targetServerType", "primary", "connectTimeout", "3"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hunter2",
        "mysql://u:hunter2@h/db",
        "postgres://u:hunter2/x@h/db",
        "postgres://u:hunter2?x@h/db",
        "postgres://u:hunter2%@h/db",
        "postgres://u:hunter2@h:99999/db",
        "postgres://u:hunter2@/db",
        "host=h password='hunter2",
        "host=h password=a hunter2=b",
        "postgres://h/db?sslmod=hunter2",
        "postgres://u:hunter2%E9@h/db",
        "postgres://u:hunter2%00@h/db",
        "postgres://u:hunter2@a:1\n2,b/db",
        "host=a,b,c port=1,2 password=hunter2"
      })
  void refusesWithoutQuotingTheText(String text) {
    assertThatThrownBy(() -> Dsn.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContaining("hunter2");
  }
}
