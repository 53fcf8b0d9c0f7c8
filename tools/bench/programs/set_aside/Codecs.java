import java.util.Arrays;
import org.apache.commons.codec.DecoderException;
import org.apache.commons.codec.binary.*;
import org.apache.commons.codec.digest.*;
import org.apache.commons.codec.language.*;

// A real library: Commons Codec encodes, decodes and hashes bytes, and reduces words to their sounds.
public class Codecs extends Benchmark {
  long run() throws DecoderException {
    byte[] data = new byte[8000];
    for (int i = 0; i < data.length; i++) data[i] = (byte) random(256);
    DoubleMetaphone metaphone = new DoubleMetaphone();
    Soundex soundex = new Soundex();
    long sum = 0;
    for (int round = scaled(100); round > 0; round--) {
      data[round % data.length]++;
      sum += Arrays.hashCode(Base64.decodeBase64(Base64.encodeBase64Chunked(data)));
      sum += MurmurHash3.hash128x64(new Base32().decode(new Base32().encode(data)))[0];
      PureJavaCrc32 crc = new PureJavaCrc32();
      crc.update(Hex.decodeHex(Hex.encodeHex(data)), 0, data.length);
      sum += crc.getValue();
      for (int i = 0; i < 150; i++) {
        String name = word(5000) + word(50);
        sum += metaphone.doubleMetaphone(name).hashCode() + soundex.soundex(name).hashCode();
      }
    }
    return sum;
  }

  public static void main(String[] args) throws Exception { new Codecs().measure(args); }
}
