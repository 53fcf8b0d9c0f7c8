import com.google.common.base.*;
import com.google.common.cache.*;
import com.google.common.collect.*;
import com.google.common.hash.*;
import com.google.common.io.BaseEncoding;
import com.google.common.math.*;
import java.util.List;

// Guava: its collections, ranges, a cache, hashing and string tools.
// The JDK's counts vary: java.util.logging has a shutdown hook, which may end before the main thread waits for it.
public class UsesGuava {
  public static void main(String[] args) {
    List<String> words =
        Splitter.on(CharMatcher.anyOf(" ,"))
            .omitEmptyStrings()
            .splitToList("it was the best of times, it was the worst of times, it was the age of wisdom");
    Multiset<String> counts = TreeMultiset.create(words);
    System.out.println(Multisets.copyHighestCountFirst(counts) + " " + Multimaps.index(words, String::length));
    System.out.println(Sets.powerSet(ImmutableSet.copyOf(words)).size() + " " + Lists.partition(words, 7));
    System.out.println(
        Ordering.natural().reverse().leastOf(words, 3) + " " + ImmutableBiMap.of(1, "a", 2, "b").inverse());
    Table<Integer, Integer, Long> table = TreeBasedTable.create();
    RangeSet<Integer> ranges = TreeRangeSet.create();
    for (int i = 0; i < 300; i++) {
      table.put(i % 7, i % 5, BigIntegerMath.binomial(i % 40 + 5, 5).longValue());
      ranges.add(Range.closedOpen(i * i % 211, i * i % 211 + 7));
    }
    System.out.println(table.row(3) + " " + ranges.complement());
    LoadingCache<Integer, String> cache =
        CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(20).recordStats().build(
            CacheLoader.from(n -> "v" + n));
    BloomFilter<Integer> seen = BloomFilter.create(Funnels.integerFunnel(), 500);
    for (int i = 0; i < 2000; i++) seen.put(cache.getUnchecked(i * i % 53).hashCode());
    System.out.println(cache.stats().hitCount() + " " + cache.size() + " " + seen.approximateElementCount());
    byte[] digest = Hashing.murmur3_128().hashString(Joiner.on('/').join(words), Charsets.UTF_8).asBytes();
    System.out.println(BaseEncoding.base32().encode(digest) + " " + Hashing.sipHash24().hashBytes(digest));
    System.out.println(
        CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, "methodData") + " " + Stats.of(1, 2, 6).mean());
  }
}
