// Integer arrays: a prime sieve, edit distance and a knapsack table.
public class Tables extends Benchmark {
  static int primesBelow(int limit) {
    boolean[] composite = new boolean[limit];
    int count = 0;
    for (int i = 2; i < limit; i++) {
      if (composite[i]) continue;
      count++;
      for (int j = 2 * i; j < limit; j += i) composite[j] = true;
    }
    return count;
  }

  static int editDistance(int[] a, int[] b) {
    int[][] cost = new int[a.length + 1][b.length + 1];
    for (int j = 0; j <= b.length; j++) cost[0][j] = j;
    for (int i = 1; i <= a.length; i++) {
      cost[i][0] = i;
      for (int j = 1; j <= b.length; j++) {
        int replace = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
        cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
      }
    }
    return cost[a.length][b.length];
  }

  static int knapsack(int[] weights, int[] values, int capacity) {
    int[] best = new int[capacity + 1];
    for (int item = 0; item < weights.length; item++) {
      for (int room = capacity; room >= weights[item]; room--) {
        int taken = best[room - weights[item]] + values[item];
        if (taken > best[room]) best[room] = taken;
      }
    }
    return best[capacity];
  }

  int[] numbers(int count, int bound) {
    int[] numbers = new int[count];
    for (int i = 0; i < count; i++) numbers[i] = 1 + random(bound);
    return numbers;
  }

  long run() {
    long sum = 0;
    for (int i = scaled(70); i > 0; i--) {
      sum += primesBelow(60000 + i) + editDistance(numbers(200, 4), numbers(200, 4));
      sum += knapsack(numbers(60, 200), numbers(60, 500), 2500);
    }
    return sum;
  }

  public static void main(String[] args) throws Exception { new Tables().measure(args); }
}
