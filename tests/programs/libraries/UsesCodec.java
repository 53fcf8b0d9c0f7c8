import org.apache.commons.codec.binary.*;
import org.apache.commons.codec.digest.*;
import org.apache.commons.codec.language.*;
import org.apache.commons.codec.net.*;

// Commons Codec: encodings, hashes, and phonetic rules that it reads from resources in its jar.
public class UsesCodec {
  public static void main(String[] args) throws Exception {
    String text = "Gr\u00fc\u00dfe & greetings = 100%";
    byte[] bytes = StringUtils.getBytesUtf8(text);
    System.out.println(Base64.encodeBase64URLSafeString(bytes) + " " + new Base32().encodeToString(bytes));
    System.out.println(
        Hex.encodeHexString(bytes) + " " + new URLCodec().encode(text) + " " + new QCodec().encode(text));
    System.out.println(new QuotedPrintableCodec().decode(new QuotedPrintableCodec().encode(text)).equals(text));
    XXHash32 hash = new XXHash32();
    for (int i = 0; i < 2000; i++) hash.update(bytes, i % 5, 15);
    System.out.println(hash.getValue() + " " + MurmurHash2.hash64(text) + " " + UnixCrypt.crypt("secret", "ab"));
    DaitchMokotoffSoundex daitchMokotoff = new DaitchMokotoffSoundex();
    for (String name : new String[] {"Schwarzenegger", "Tchaikovsky", "Knight", "Jackson", "Xavier"}) {
      System.out.println(new DoubleMetaphone().encode(name) + " " + new Caverphone2().encode(name) + " "
          + new ColognePhonetic().encode(name) + " " + new Nysiis().encode(name) + " " + daitchMokotoff.soundex(name));
    }
    try {
      Hex.decodeHex("abc");
    } catch (org.apache.commons.codec.DecoderException e) {
      System.out.println(e.getMessage());
    }
  }
}
