package io.pgsluice.source.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** All that is derived from {@code mask.key}. For one thread. */
public final class MaskKey {
  private static final String HMAC = "HmacSHA256";
  private static final int ROUNDS = 10;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final Mac mac;
  private final Cipher shuffler;
  private final SecretKey sealing;
  private final ByteBuffer block = ByteBuffer.allocate(16);

  public MaskKey(String secret) {
    try {
      mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), HMAC));
      shuffler = blockCipher();
      shuffler.init(Cipher.ENCRYPT_MODE, derived("integers"));
      sealing = derived("offsets");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  byte[] hash(String value) {
    return mac.doFinal(value.getBytes(UTF_8));
  }

  /**
   * One to one. A number keeps its sign and the smallest integer type that holds it, so it gets the
   * same result in columns of different types.
   */
  long shuffle(long value) {
    long magnitude = value < 0 ? ~value : value;
    int bits =
        magnitude <= Short.MAX_VALUE
            ? Short.SIZE
            : magnitude <= Integer.MAX_VALUE ? Integer.SIZE : Long.SIZE;
    long lowest = bits == Short.SIZE ? 0 : 1L << (bits / 2 - 1);
    long highest = -1L >>> (Long.SIZE - bits + 1);
    long result = magnitude;
    // Walking the permutation's cycle back into the range keeps it one to one.
    do {
      result = feistel(result, bits / 2);
    } while (result < lowest || result > highest);
    return value < 0 ? ~result : result;
  }

  /** The same text gives the same result, so an offset that has not moved is not stored again. */
  public String seal(String text) {
    byte[] nonce = Arrays.copyOf(hash("\0nonce " + text), NONCE_BYTES);
    try {
      byte[] sealed = sealer(Cipher.ENCRYPT_MODE, nonce).doFinal(text.getBytes(UTF_8));
      return Base64.getEncoder()
          .encodeToString(
              ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed).array());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Empty if another key sealed it. */
  public Optional<String> open(String sealed) {
    try {
      byte[] bytes = Base64.getDecoder().decode(sealed);
      return Optional.of(
          new String(
              sealer(Cipher.DECRYPT_MODE, Arrays.copyOf(bytes, NONCE_BYTES))
                  .doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES),
              UTF_8));
    } catch (GeneralSecurityException | IllegalArgumentException | ProviderException e) {
      return Optional.empty();
    }
  }

  private long feistel(long value, int half) {
    long mask = (1L << half) - 1;
    long left = value >>> half;
    long right = value & mask;
    for (int round = 0; round < ROUNDS; round++) {
      long next =
          left
              ^ (ByteBuffer.wrap(
                          shuffler.update(
                              block.putInt(0, half).putInt(4, round).putLong(8, right).array()))
                      .getLong()
                  & mask);
      left = right;
      right = next;
    }
    return (left << half) | right;
  }

  private Cipher sealer(int mode, byte[] nonce) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, sealing, new GCMParameterSpec(TAG_BITS, nonce));
    return cipher;
  }

  /** No value has a NUL, so no masked value gives one of these away. */
  private SecretKey derived(String purpose) {
    return new SecretKeySpec(hash("\0" + purpose), "AES");
  }

  @SuppressWarnings("InsecureCryptoUsage") // One block at a time, as the rounds' function.
  private static Cipher blockCipher() throws GeneralSecurityException {
    return Cipher.getInstance("AES/ECB/NoPadding");
  }
}
