// Has the VM generate a class of each kind: for a concatenation, a lambda and a record's methods.
public class Concatenating {
  record Item(int number, String name) {}

  public static void main(String[] args) {
    java.util.function.IntFunction<Item> make = i -> new Item(i, "item " + i);
    System.out.println(make.apply(1).equals(make.apply(2)) + " " + make.apply(3).hashCode() + " " + make.apply(4));
  }
}
