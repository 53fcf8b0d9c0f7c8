package kernels;

import java.io.BufferedReader;
import java.io.StringReader;
import java.util.Hashtable;
import java.util.Vector;

// Monitors that no other thread wants, in a program that has had a second thread, as most have.
public final class Locks {
  static final int N = 4000;
  static final Object[] LOCKS = {new Object(), new Object(), new Object(), new Object()};
  static final String[] WORDS = Inputs.words(Inputs.LATIN, 1000, 12);
  static final String LINES = String.join("\n", WORDS);
  static int count;

  static {
    new Thread(() -> {}).start();
  }

  static synchronized void increment() { count++; }

  public static long blocks() {
    count = 0;
    for (int i = 0; i < N; i++) {
      synchronized (LOCKS[i & 3]) {
        count += i;
      }
    }
    return count;
  }

  public static long reentered() {
    count = 0;
    synchronized (Locks.class) {
      for (int i = 0; i < N; i++) increment();
    }
    return count;
  }

  public static long privateBlocks() {
    long sum = 0;
    for (int i = 0; i < N; i++) {
      synchronized (new Object()) {
        sum += i * sum >> 9 ^ i;
      }
    }
    return sum;
  }

  public static long stringBuffer() {
    StringBuffer text = new StringBuffer();
    for (String word : WORDS) text.append(word).append(',');
    return text.length();
  }

  public static long localStringBuffers() {
    long sum = 0;
    for (String word : WORDS) sum += new StringBuffer().append(word).append('x').append("yz").length();
    return sum;
  }

  public static long vectorAndHashtable() {
    Vector<Integer> vector = new Vector<>();
    Hashtable<Integer, Integer> table = new Hashtable<>();
    for (int i = 0; i < N / 2; i++) {
      vector.add(i);
      table.put(vector.get(i) & 255, i);
    }
    return table.size();
  }

  public static long readLines() throws Exception {
    BufferedReader reader = new BufferedReader(new StringReader(LINES));
    long sum = 0;
    for (String line; (line = reader.readLine()) != null; ) sum += line.length();
    return sum;
  }
}
