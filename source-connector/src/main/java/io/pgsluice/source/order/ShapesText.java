package io.pgsluice.source.order;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.source.table.Shape;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The tables' shapes within an offset. They are much alike, and too large to go uncompressed. */
final class ShapesText {
  private ShapesText() {}

  /** Where they take more room than there is, the later ones are only outlined. */
  static String of(List<Shape> shapes, int room) {
    String text = of(shapes);
    for (int whole = shapes.size(); text.length() > room && whole > 0; ) {
      whole = (int) (whole * Math.min(0.5, 0.8 * Math.max(0, room) / text.length()));
      text =
          of(
              Stream.concat(
                      shapes.stream().limit(whole),
                      shapes.stream()
                          .skip(whole)
                          .map(
                              shape -> shape.definition().id().isEmpty() ? shape : shape.outline()))
                  .toList());
    }
    return text;
  }

  private static String of(List<Shape> shapes) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(Json.writeBytes(shapes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  static List<Shape> parse(String text) {
    try (InputStream in =
        new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(text)))) {
      return List.of(Json.readStrictly(new String(in.readAllBytes(), UTF_8), Shape[].class));
    } catch (IOException | IllegalArgumentException e) {
      throw SluiceException.fatal(
          "The offset's shapes are damaged. Put them back as they were, or "
              + SluiceException.RESET_SOURCE);
    }
  }
}
