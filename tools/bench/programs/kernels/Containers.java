package kernels;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

// Collections and streams.
public final class Containers {
  record Point(int x, int y) {}

  static final int[] NUMBERS = Inputs.ints(4000, 1000, 1);
  static final String[] WORDS = Inputs.words(Inputs.LATIN, 1000, 10);
  static final Object[] OBJECTS = IntStream.range(0, 1000).mapToObj(i -> new Object()).toArray();
  static final List<Integer> BOXES = Arrays.stream(NUMBERS).boxed().toList();

  static long tally(Map<Object, Integer> counts, Object[] keys) {
    long sum = 0;
    for (int number : NUMBERS) {
      Integer count = counts.get(keys[number]);
      counts.put(keys[number], count == null ? 1 : count + 1);
      sum += counts.size();
    }
    return sum;
  }

  public static long hashMap() { return tally(new HashMap<>(), WORDS); }

  public static long linkedHashMap() { return tally(new LinkedHashMap<>(16, 0.75f, true), WORDS); }

  public static long treeMap() { return tally(new TreeMap<>(), WORDS); }

  public static long concurrentHashMap() { return tally(new ConcurrentHashMap<>(), WORDS); }

  public static long weakHashMap() { return tally(new WeakHashMap<>(), OBJECTS); }

  public static long identityHashMap() { return tally(new IdentityHashMap<>(), OBJECTS); }

  public static long identityHashes() {
    long same = 0;
    for (int round = 0; round < 5; round++)
      for (int number : NUMBERS) same += OBJECTS[number].hashCode() == System.identityHashCode(OBJECTS[number]) ? 1 : 0;
    return same;
  }

  public static long recordKeys() {
    Map<Point, Integer> counts = new HashMap<>();
    for (int number : NUMBERS) counts.merge(new Point(number % 30, number / 30), 1, Integer::sum);
    return counts.size();
  }

  public static long enumSets() {
    TimeUnit[] units = TimeUnit.values();
    long sum = 0;
    for (int number : NUMBERS) sum += EnumSet.complementOf(EnumSet.of(units[number % 7], units[number % 3])).size();
    return sum;
  }

  public static long summaries() {
    return Math.round(Arrays.stream(NUMBERS).asDoubleStream().summaryStatistics().getAverage() * 1000);
  }

  public static long enumMap() {
    Map<TimeUnit, Integer> counts = new EnumMap<>(TimeUnit.class);
    for (int number : NUMBERS) counts.merge(TimeUnit.values()[number % 7], 1, Integer::sum);
    return counts.get(TimeUnit.DAYS);
  }

  public static long arrayList() {
    long sum = 0;
    for (int round = 0; round < 200; round++) {
      List<Integer> list = new ArrayList<>();
      for (int i = 0; i < 50; i++) list.add(NUMBERS[round + i]);
      list.remove(3);
      for (int value : list.toArray(new Integer[0])) sum += value;
    }
    return sum;
  }

  public static long queues() {
    PriorityQueue<Integer> heap = new PriorityQueue<>(BOXES);
    ArrayDeque<Integer> line = new ArrayDeque<>();
    long sum = 0;
    while (!heap.isEmpty()) {
      line.add(heap.poll());
      if (line.size() > 10) sum = sum * 3 + line.poll();
    }
    return sum;
  }

  public static long streamSum() { return BOXES.stream().filter(n -> n % 3 != 0).mapToLong(n -> n * n).sum(); }

  public static long streamGroups() {
    return Arrays.stream(WORDS).collect(Collectors.groupingBy(String::length, Collectors.counting())).hashCode();
  }

  public static long optionals() {
    long sum = 0;
    for (Integer box : BOXES) sum += Optional.of(box).filter(n -> n > 100).map(n -> WORDS[n]).orElse("").length();
    return sum;
  }

  public static long typedArrays() {
    List<String> few = new ArrayList<>(Arrays.asList(WORDS).subList(0, 10));
    long sum = 0;
    for (int i = 0; i < 1000; i++) sum += few.toArray(new String[0])[i % 10].length();
    return sum;
  }
}
