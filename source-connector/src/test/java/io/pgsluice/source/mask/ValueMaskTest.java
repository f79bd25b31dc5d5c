package io.pgsluice.source.mask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueMaskTest {
  private static final MaskKey KEY = new MaskKey("sixteen or more characters");

  private static String masked(String rule, Mould mould, String value) {
    return new ValueMask(Rule.parse(rule), mould).with(() -> KEY).apply(value);
  }

  private static String masked(String rule, String value) {
    return masked(rule, Mould.ANY_TEXT, value);
  }

  /** Targets hold these. A change would break their joins with rows that come later. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Hash|f95c0c36f2145370ae4c967ca37d8b9b",
        "name|Lynwood Hammes",
        "email|lynwood.hammes693@example.com",
        "phone|274-555-0148",
        "uuid|f95c0c36-f214-4370-ab93-259f28df62e6",
        "number(1, 1000)|449",
        "date(1950-01-01, 2000-01-01)|1953-05-18",
        "choice(a, b, c)|c",
        "partial(1, 2)|a**********rg",
        "redact|***",
        "constant( a, b)|' a, b'"
      })
  void resultsNeverChange(String rule, String result) {
    assertThat(masked(rule, "ann@there.org")).isEqualTo(result);
  }

  @Test
  void shuffledIntegersNeverChange() {
    assertThat(LongStream.of(1, -1, 100_000, Long.MIN_VALUE).map(KEY::shuffle))
        .containsExactly(1457L, -32292L, 2127754565L, -1119013239359205964L);
  }

  @Test
  void smallIntegersAreShuffledOneToOne() {
    assertThat(
            LongStream.rangeClosed(Short.MIN_VALUE, Short.MAX_VALUE)
                .map(KEY::shuffle)
                .sorted()
                .toArray())
        .isEqualTo(LongStream.rangeClosed(Short.MIN_VALUE, Short.MAX_VALUE).toArray());
  }

  @Property(seed = "1")
  void integersStayWithinTheirTypes(@ForAll int small, @ForAll long large) {
    assertThat(KEY.shuffle(small)).isBetween((long) Integer.MIN_VALUE, (long) Integer.MAX_VALUE);
    assertThat(KEY.shuffle(large) < 0).isEqualTo(large < 0);
  }

  @Property(seed = "1", tries = 300)
  void textFitsItsColumn(@ForAll String value, @ForAll @IntRange(min = 1, max = 40) int size) {
    for (String rule : List.of("hash", "name", "email", "phone", "partial(2, 3)", "redact")) {
      String result = masked(rule, new Mould(Mould.Family.TEXT, size, 0, true), value);
      assertThat(result.codePointCount(0, result.length())).isEqualTo(size);
    }
  }

  @Test
  void pathsFindEveryPlaceAndLeaveTheRestExact() {
    assertThat(
            masked(
                "json($.A.b = redact; $..\"x y\" = null; $.c[1] = number(7, 7); $.d[*] = partial(0,"
                    + " 1))",
                "{\"a\": [{\"b\": {\"deep\": 1}}, {\"b\": null}], \"c\": [1.10, 2], \"d\": \"one\","
                    + " \"e\": {\"f\": [{\"x y\": 1}]}}"))
        .isEqualTo(
            "{\"a\":[{\"b\":\"***\"},{\"b\":null}],\"c\":[1.10,7],\"d\":\"**e\",\"e\":{\"f\":[{\"x"
                + " y\":null}]}}");
    assertThatThrownBy(() -> masked("json($.a = null)", "{hunter2"))
        .hasNoCause()
        .message()
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "hsah|Did you mean hash?",
        "number(5, 1)|number(1, 100)",
        "date(soon, 2000-01-01)|date(1950",
        "template(plain)|{id}",
        "json(a = null)|$.contact",
        "json($.a = none)|any mask but",
        "hash(1)|Write it as hash",
        "constant|constant(unknown)"
      })
  void wrongRuleIsToldHowToBeWritten(String rule, String remedy) {
    assertThatThrownBy(() -> Rule.parse(rule)).hasMessageContaining(remedy);
  }

  @Test
  void onlyItsOwnKeyOpensASeal() {
    String sealed = KEY.seal("place");
    assertThat(KEY.open(sealed)).contains("place");
    assertThat(new MaskKey("another key altogether").open(sealed)).isEmpty();
    assertThat(KEY.open("AAAA")).isEmpty();
  }
}
