import com.jcraft.jzlib.*;
import java.io.*;

// A real library: JZlib deflates and inflates a text.
public class Compression extends Benchmark {
  private byte[] text;

  long run() throws IOException {
    if (text == null) {
      StringBuilder words = new StringBuilder();
      for (int i = scaled(80000); i > 0; i--) words.append(word(3000)).append(' ');
      text = words.toString().getBytes("UTF-8");
    }
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(packed)) {
      out.write(text);
    }
    byte[] unpacked = new InflaterInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes();
    CRC32 crc = new CRC32();
    crc.update(unpacked, 0, unpacked.length);
    return crc.getValue() + packed.size();
  }

  public static void main(String[] args) throws Exception { new Compression().measure(args); }
}
