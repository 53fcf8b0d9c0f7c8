// Allocation: short-lived binary trees beside one that lives throughout.
public class Trees extends Benchmark {
  static final class Node {
    final Node left;
    final Node right;

    Node(Node left, Node right) {
      this.left = left;
      this.right = right;
    }

    int size() { return left == null ? 1 : 1 + left.size() + right.size(); }
  }

  static Node grow(int depth) { return depth == 0 ? new Node(null, null) : new Node(grow(depth - 1), grow(depth - 1)); }

  long run() {
    int rounds = scaled(100);
    Node survivor = grow(rounds < 10 ? 10 : 16);
    long sum = 0;
    for (int i = 0; i < rounds; i++) {
      for (int depth = 4; depth <= 12; depth += 4) {
        for (int copies = 2 << (12 - depth); copies > 0; copies--) sum += grow(depth).size();
      }
    }
    return sum + survivor.size();
  }

  public static void main(String[] args) throws Exception { new Trees().measure(args); }
}
