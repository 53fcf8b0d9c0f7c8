import java.util.*;
import org.apache.commons.lang3.*;
import org.apache.commons.lang3.builder.*;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.math.*;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.apache.commons.lang3.tuple.Pair;

// Commons Lang: string and array helpers, and builders that work by reflection.
public class UsesLang {
  static class Account {
    private String owner = "owner";
    private long[] balances = {5, -7};
    private List<String> tags = List.of("a", "b");
    private transient int ignored = 9;
  }

  public static void main(String[] args) throws Exception {
    String text = "the  quick brown\tfox jumps over the lazy dog";
    System.out.println(StringUtils.abbreviateMiddle(StringUtils.normalizeSpace(text), "..", 20));
    System.out.println(StringUtils.center(StringUtils.capitalize(StringUtils.reverseDelimited(text, ' ')), 50, '*'));
    System.out.println(StringUtils.join(StringUtils.splitByCharacterTypeCamelCase("parseHTTPResponse2"), '|'));
    System.out.println(StringUtils.replaceEach(text, new String[] {"the", "o"}, new String[] {"a", "0"}));
    int[] numbers = {};
    for (int i = 0; i < 300; i++) numbers = ArrayUtils.insert(i / 2, numbers, i);
    ArrayUtils.shift(numbers, 17);
    System.out.println(ArrayUtils.toString(ArrayUtils.subarray(ArrayUtils.removeElements(numbers, 1, 3), 15, 22)));
    System.out.println(NumberUtils.createNumber("0x1F") + " " + NumberUtils.createNumber("1.5e3f") + " "
        + Fraction.getFraction(0.375).add(Fraction.ONE_THIRD) + " " + Range.between(1, 5).contains(3));
    Account account = new Account();
    System.out.println(ToStringBuilder.reflectionToString(account, ToStringStyle.SHORT_PREFIX_STYLE));
    System.out.println(
        HashCodeBuilder.reflectionHashCode(account) + " " + EqualsBuilder.reflectionEquals(account, new Account()));
    FieldUtils.writeField(account, "owner", "heir", true);
    System.out.println(Pair.of(account.owner, ClassUtils.getAllInterfaces(TreeMap.class)));
    System.out.println(DurationFormatUtils.formatDurationWords(93784000L, true, true));
    System.out.println(ExceptionUtils.getRootCauseMessage(new Exception(new IllegalStateException("root"))));
  }
}
