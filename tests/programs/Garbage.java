// Allocates many times the heap's size while live objects hang from locals, statics, fields and arrays.
// Options: -Xmx64m
public class Garbage {
  static final class Node {
    final Node left;
    final Node right;
    final int[] payload;

    Node(int depth) {
      left = depth == 0 ? null : new Node(depth - 1);
      payload = new int[depth * 40 + 1];
      right = depth == 0 ? null : new Node(depth - 1);
      payload[depth * 40] += depth;
    }

    int sum() { return payload[payload.length - 1] + (left == null ? 1 : left.sum() + right.sum()); }
  }

  static Node fromStatic = new Node(8);

  public static void main(String[] args) {
    Node fromLocal = new Node(9);
    Object[][] ring = new Object[16][];
    long sum = 0;
    for (int i = 0; i < 4000; i++) {
      byte[] block = new byte[100000 + i];
      sum += block[i] + block[block.length - 1];
      block[i] = block[block.length - 1] = 1;
      if (ring[i & 15] != null) sum += ((Node) ring[i & 15][0]).sum() + ((byte[]) ring[i & 15][1])[i - 16];
      ring[i & 15] = new Object[] {new Node(i % 5), block};
    }
    System.gc();
    System.out.println(sum);
    System.out.println(fromLocal.sum() + fromStatic.sum());
  }
}
