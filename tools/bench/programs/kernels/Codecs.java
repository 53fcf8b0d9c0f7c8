package kernels;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

// Checksums, Base64, charsets and compression.
public final class Codecs {
  static final byte[] BYTES = Inputs.bytes(16384, 1), BASE64 = Base64.getEncoder().encode(BYTES);
  static final byte[] MIME = Base64.getMimeEncoder().encode(BYTES), OUT = new byte[32768];
  static final String ASCII = Inputs.text(Inputs.LATIN, 4096, 2);
  static final String MIXED = Inputs.text(Inputs.LATIN + Inputs.LATIN + "\u00e9\u03b1\u20ac", 4096, 3);
  static final byte[] ASCII_BYTES = ASCII.getBytes(UTF_8), MIXED_BYTES = MIXED.getBytes(UTF_8);

  static long check(Checksum checksum, int length, int rounds) {
    for (int round = 0; round < rounds; round++) checksum.update(BYTES, round & 63, length);
    return checksum.getValue();
  }

  public static long crc32() { return check(new CRC32(), 16000, 50); }

  public static long crc32Short() { return check(new CRC32(), 24, 10_000); }

  public static long crc32c() { return check(new CRC32C(), 16000, 50); }

  public static long adler32() { return check(new Adler32(), 16000, 50); }

  public static long base64Encode() {
    long sum = 0;
    for (int round = 0; round < 30; round++) sum += Base64.getEncoder().encode(BYTES, OUT) + OUT[round];
    return sum;
  }

  public static long base64Decode() {
    long sum = 0;
    for (int round = 0; round < 30; round++) sum += Base64.getDecoder().decode(BASE64, OUT) + OUT[round];
    return sum;
  }

  public static long base64Mime() { return Inputs.sample(Base64.getMimeDecoder().decode(MIME)); }

  public static long hex() { return HexFormat.of().formatHex(BYTES).hashCode(); }

  static long encode(String text, int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++) sum += Inputs.sample(text.getBytes(UTF_8));
    return sum;
  }

  public static long utf8EncodeAscii() { return encode(ASCII, 300); }

  public static long utf8EncodeMixed() { return encode(MIXED, 30); }

  static long decode(byte[] bytes, int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++) sum += new String(bytes, UTF_8).charAt(round);
    return sum;
  }

  public static long utf8DecodeAscii() { return decode(ASCII_BYTES, 300); }

  public static long utf8DecodeMixed() { return decode(MIXED_BYTES, 30); }

  static long roundTrip(Charset charset) {
    CharBuffer chars = CharBuffer.wrap(ASCII.toCharArray());
    ByteBuffer bytes = ByteBuffer.wrap(OUT);
    long sum = 0;
    for (int round = 0; round < 100; round++) {
      charset.newEncoder().encode(chars.clear(), bytes.clear(), true);
      charset.newDecoder().decode(bytes.flip(), chars.clear(), true);
      sum += chars.position() + chars.get(round);
    }
    return sum;
  }

  public static long utf8Buffers() { return roundTrip(UTF_8); }

  public static long latin1Buffers() { return roundTrip(ISO_8859_1); }

  public static long deflateAndInflate() throws Exception {
    Deflater deflater = new Deflater();
    deflater.setInput(MIXED_BYTES);
    deflater.finish();
    Inflater inflater = new Inflater();
    inflater.setInput(OUT, 0, deflater.deflate(OUT));
    byte[] restored = new byte[MIXED_BYTES.length];
    inflater.inflate(restored);
    deflater.end();
    inflater.end();
    return Inputs.sample(restored);
  }
}
