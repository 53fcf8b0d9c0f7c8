import java.util.*;
import java.util.stream.*;

// Sequential stream pipelines and collectors.
public class Streams {
  record Sale(String region, int amount) {}

  public static void main(String[] args) {
    String[] regions = {"north", "south", "east", "west"};
    List<Sale> sales = IntStream.range(0, 5000).mapToObj(i -> new Sale(regions[i * i % 7 % 4], i * 37 % 101)).toList();
    Map<String, Integer> totals =
        sales.stream().collect(Collectors.groupingBy(Sale::region, TreeMap::new, Collectors.summingInt(Sale::amount)));
    System.out.println(totals);
    System.out.println(sales.stream().filter(s -> s.amount() > 95).map(Sale::amount).distinct().sorted().toList());
    System.out.println(sales.stream().collect(Collectors.partitioningBy(s -> s.amount() < 9, Collectors.counting())));
    System.out.println(sales.stream().mapToDouble(Sale::amount).average().orElseThrow());
    System.out.println(sales.stream().max(Comparator.comparing(Sale::amount).thenComparing(Sale::region)));
    System.out.println(Stream.iterate(1L, x -> x * 3).skip(2).limit(8).map(String::valueOf)
        .collect(Collectors.joining(", ", "<", ">")));
    System.out.println(Arrays.stream(regions).flatMapToInt(String::chars).takeWhile(c -> c != 'w').sum());
    System.out.println(LongStream.rangeClosed(1, 20).reduce(1, (a, b) -> a * b));
    System.out.println(Arrays.toString(Stream.of(regions).sorted(Comparator.reverseOrder()).toArray(String[]::new)));
  }
}
