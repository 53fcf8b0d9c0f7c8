import com.jcraft.jzlib.*;
import java.io.*;
import java.util.Arrays;

// JZlib: deflate at several levels, gzip, and a damaged stream.
public class UsesJzlib {
  public static void main(String[] args) throws IOException {
    StringBuilder lines = new StringBuilder();
    for (int i = 0; i < 1500; i++) lines.append("line ").append(i * i % 977).append(" of the log\n");
    byte[] text = lines.toString().getBytes("UTF-8");
    byte[] packed = null;
    for (int level : new int[] {0, 1, 6, 9}) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (OutputStream out = new DeflaterOutputStream(bytes, new Deflater(level))) {
        out.write(text);
      }
      packed = bytes.toByteArray();
      byte[] unpacked = new InflaterInputStream(new ByteArrayInputStream(packed)).readAllBytes();
      System.out.println(packed.length + " " + Arrays.hashCode(packed) + " " + Arrays.equals(text, unpacked));
    }
    ByteArrayOutputStream gzip = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(gzip)) {
      out.write(text, 0, 500);
    }
    System.out.println(new GZIPInputStream(new ByteArrayInputStream(gzip.toByteArray())).readAllBytes().length);
    packed[packed.length / 2] ^= 0x55;
    try {
      new InflaterInputStream(new ByteArrayInputStream(packed)).readAllBytes();
    } catch (IOException e) {
      System.out.println(e);
    }
  }
}
