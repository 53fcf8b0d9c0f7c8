package kernels;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.InputStreamReader;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

// Numbers and text in buffers and streams of bytes.
public final class Buffers {
  static final byte[] BYTES = Inputs.bytes(14_000, 1);
  static final byte[] LINES = String.join("\n", Inputs.words(Inputs.LATIN, 1000, 80)).getBytes(StandardCharsets.UTF_8);
  static final ByteBuffer HEAP = ByteBuffer.allocate(14_000), DIRECT = ByteBuffer.allocateDirect(14_000);
  static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  static long writeAndRead(ByteBuffer buffer) {
    long sum = 0;
    for (int round = 0; round < 10; round++) {
      buffer.clear();
      for (int i = 0; i < 1000; i++) buffer.putInt(i).putLong(sum + i).putShort((short) round);
      buffer.flip();
      while (buffer.hasRemaining()) sum += buffer.getInt() + buffer.getLong() + buffer.getShort();
    }
    return sum;
  }

  public static long heapNumbers() { return writeAndRead(HEAP); }

  public static long directNumbers() { return writeAndRead(DIRECT); }

  public static long absoluteInts() {
    ByteBuffer buffer = ByteBuffer.wrap(BYTES).order(ByteOrder.LITTLE_ENDIAN);
    long sum = 0;
    for (int round = 0; round < 20; round++)
      for (int at = 0; at < BYTES.length; at += 4) sum += buffer.getInt(at);
    return sum;
  }

  static long writeAtPlaces(ByteBuffer buffer) {
    long sum = 0;
    buffer.clear();
    for (int round = 0; round < 20; round++) {
      for (int at = 0; at < buffer.limit(); at += 8) buffer.putLong(at, at + round);
      sum += buffer.getLong(8 * round);
    }
    return sum;
  }

  public static long heapPlaces() { return writeAtPlaces(HEAP); }

  public static long directPlaces() { return writeAtPlaces(DIRECT); }

  public static long directBulk() {
    byte[] part = new byte[100];
    long sum = 0;
    for (int round = 0; round < 3000; round++) {
      DIRECT.clear().put(BYTES, round, part.length).flip().get(part);
      sum += part[7];
    }
    return sum;
  }

  public static long byteViews() {
    long sum = 0;
    for (int round = 0; round < 30; round++)
      for (int at = 0; at < BYTES.length; at += 8) sum += (long) LONGS.get(BYTES, at);
    return sum;
  }

  public static long dataStreams() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    for (int i = 0; i < 2000; i++) {
      out.writeInt(i);
      out.writeLong(i * 31L);
    }
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
    long sum = 0;
    for (int i = 0; i < 2000; i++) sum += in.readInt() ^ in.readLong();
    return sum;
  }

  public static long readLines() throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(new ByteArrayInputStream(LINES), "UTF-8"));
    long sum = 0;
    for (String line; (line = in.readLine()) != null; ) sum = sum * 3 + line.length();
    return sum;
  }

  public static long swappedBulk() {
    int[] numbers = new int[BYTES.length / 4];
    for (int round = 0; round < 20; round++) ByteBuffer.wrap(BYTES).asIntBuffer().get(numbers);
    return numbers[5];
  }
}
