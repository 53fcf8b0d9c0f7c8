import java.util.*;
import java.util.stream.*;

// Lambdas: queries over a list of orders, written as streams.
public class Pipelines extends Benchmark {
  record Order(int id, String customer, int quantity, long cents, List<Integer> items) {}

  static long query(List<Order> orders, int threshold) {
    long revenue = orders.stream().filter(o -> o.quantity() > threshold).mapToLong(o -> o.quantity() * o.cents()).sum();
    Map<String, Integer> quantities =
        orders.stream().collect(Collectors.groupingBy(Order::customer, Collectors.summingInt(Order::quantity)));
    long items = orders.stream().flatMap(o -> o.items().stream()).filter(item -> item % 3 != 0).distinct().count();
    List<Integer> dearest = orders.stream()
                                .filter(o -> o.id() % 8 == threshold)
                                .sorted(Comparator.comparingLong(Order::cents).reversed())
                                .limit(10)
                                .map(Order::id)
                                .collect(Collectors.toList());
    int squares = IntStream.range(0, orders.size()).map(i -> i * i).filter(i -> i % 7 < threshold).sum();
    return revenue + quantities.hashCode() + items + dearest.hashCode() + squares;
  }

  long run() {
    List<Order> orders = new ArrayList<>();
    for (int id = 0; id < 1000; id++) {
      orders.add(new Order(id, word(80), random(12), random(100000), List.of(random(300), random(300), random(300))));
    }
    long sum = 0;
    for (int i = scaled(200); i > 0; i--) sum += query(orders, i % 8);
    return sum;
  }

  public static void main(String[] args) throws Exception { new Pipelines().measure(args); }
}
