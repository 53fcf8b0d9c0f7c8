// The checksums and Base64, at lengths around their vectors, and Base64 with each byte in place of a letter.
import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.*;

public class Checksums {
  static final byte[] data = new byte[6000];

  static void sums(Checksum checksum) {
    ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
    long hash = 0;
    for (int length = 0; length < 5900; length += 1 + length / 8) {
      checksum.update(data, length % 9, length);
      checksum.update(length);
      checksum.update(direct.limit(length + 3).position(3));
      hash = hash * 31 + checksum.getValue();
    }
    // The largest sums, which Adler32 must reduce in time.
    byte[] ones = new byte[12000];
    Arrays.fill(ones, (byte) -1);
    checksum.update(ones);
    System.out.println(hash + " " + checksum.getValue());
    try {
      checksum.update(data, 1, data.length);
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println(e.getClass());
    }
  }

  // What it throws, and all that it has written by then.
  static int decoded(Base64.Decoder decoder, byte[] letters) {
    byte[] bytes = new byte[letters.length + 8];
    Arrays.fill(bytes, (byte) 7);
    try {
      return decoder.decode(letters, bytes) + Arrays.hashCode(bytes);
    } catch (IllegalArgumentException e) {
      return e.getMessage().hashCode() + Arrays.hashCode(bytes);
    }
  }

  static void base64(Base64.Encoder encoder, Base64.Decoder decoder) {
    long hash = 0;
    for (int length = 0; length < 600; length += 1 + length / 60 * 10) {
      byte[] bytes = Arrays.copyOfRange(data, length, 2 * length), letters = encoder.encode(bytes);
      if (!Arrays.equals(decoder.decode(letters), bytes)) System.out.println("lost " + length);
      hash = (hash * 31 + Arrays.hashCode(letters)) * 31 + decoded(decoder, letters);
    }
    for (int value = 0; value < 256; value++) {
      byte[] letters = encoder.encode(Arrays.copyOf(data, value % 2 == 0 ? 108 : 450));
      letters[value * 7 % letters.length] = (byte) value;
      hash = hash * 31 + decoded(decoder, letters);
    }
    System.out.println(hash);
  }

  public static void main(String[] args) {
    new Random(1).nextBytes(data);
    sums(new CRC32());
    sums(new CRC32C());
    sums(new Adler32());
    base64(Base64.getEncoder(), Base64.getDecoder());
    base64(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder());
    base64(Base64.getMimeEncoder(), Base64.getMimeDecoder());
  }
}
