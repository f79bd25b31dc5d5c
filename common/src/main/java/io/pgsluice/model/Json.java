package io.pgsluice.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import io.pgsluice.failure.SluiceException;
import java.lang.reflect.Executable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The JSON form of what pgsluice stores and sends. */
public final class Json {
  // No module discovery: it would find the worker's modules, which clash with the bundled Jackson.
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
  private static final ObjectMapper STRICT =
      MAPPER
          .copy()
          .setAnnotationIntrospector(new NullsWhereDeclared())
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  static {
    for (CoercionInputShape shape : CoercionInputShape.values()) {
      STRICT.coercionConfigDefaults().setCoercion(shape, CoercionAction.Fail);
    }
  }

  private interface Form<T> {
    T of(Object value) throws JsonProcessingException;
  }

  private Json() {}

  public static String write(Object value) {
    return write(value, MAPPER::writeValueAsString);
  }

  /** Unlike {@link #write}, it escapes characters outside the Basic Multilingual Plane. */
  public static byte[] writeBytes(Object value) {
    return write(value, MAPPER::writeValueAsBytes);
  }

  private static <T> T write(Object value, Form<T> form) {
    try {
      return form.of(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(value.getClass() + " has no JSON form", e);
    }
  }

  /** Reads what Postgres holds or tells, where a null or a missing number may be as it should. */
  public static <T> T read(String text, Class<T> type) {
    return read(MAPPER, text, type);
  }

  /**
   * Reads what anyone may have written. Only a {@code @Nullable} component may be null or missing,
   * so one that is added to a released format must be that.
   */
  public static <T> T readStrictly(String text, Class<T> type) {
    T value = read(STRICT, text, type);
    if (value instanceof Object[] items && Arrays.asList(items).contains(null)) {
      throw damaged(type);
    }
    return value;
  }

  private static <T> T read(ObjectMapper mapper, String text, Class<T> type) {
    try {
      T value = mapper.readValue(text, type);
      if (value == null) {
        throw damaged(type);
      }
      return value;
    } catch (JsonProcessingException e) {
      // Not chained: the parser quotes the text, which can hold key values.
      throw damaged(type);
    }
  }

  private static SluiceException damaged(Class<?> type) {
    return SluiceException.fatal(
        "A " + type.getSimpleName() + " is damaged, or was not written by pgsluice");
  }

  /** Jackson does not see {@code @Nullable} by itself, since that annotates a type. */
  private static final class NullsWhereDeclared extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonSetter.Value findSetterInfo(Annotated member) {
      if (member instanceof AnnotatedParameter parameter
          && parameter.getMember() instanceof Executable creator) {
        boolean nullable =
            creator.getAnnotatedParameterTypes()[parameter.getIndex()].isAnnotationPresent(
                Nullable.class);
        return JsonSetter.Value.construct(nullable ? Nulls.SET : Nulls.FAIL, Nulls.FAIL);
      }
      return super.findSetterInfo(member);
    }
  }
}
