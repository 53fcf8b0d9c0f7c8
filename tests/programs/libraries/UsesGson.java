import com.google.gson.*;
import com.google.gson.reflect.TypeToken;
import java.util.*;

// Gson: binds objects to JSON and back by reflection, through generic types.
public class UsesGson {
  enum Status { OPEN, SHIPPED }

  static class Item {
    String name;
    double price;
    List<Integer> sizes; // not an array, whose key collides with its element's in Gson's cache and makes counts vary

    Item(String name, double price, Integer... sizes) {
      this.name = name;
      this.price = price;
      this.sizes = new ArrayList<>(List.of(sizes));
    }
  }

  static class Order {
    long id;
    Status status = Status.OPEN;
    List<Item> items = new ArrayList<>();
    Map<String, Boolean> options = new TreeMap<>();
    transient int ignored = 5;
  }

  public static void main(String[] args) {
    List<Order> orders = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      Order order = new Order();
      order.id = 1L << i;
      order.status = Status.values()[i % 2];
      order.options.put("gift <" + i + ">", i % 3 == 0);
      for (int j = 0; j < i % 4; j++) order.items.add(new Item("item \"" + j + "\"\n", i / 8.0, i, j));
      orders.add(order);
    }
    Gson gson = new GsonBuilder().setPrettyPrinting().serializeNulls().create();
    String json = gson.toJson(orders);
    List<Order> parsed = gson.fromJson(json, new TypeToken<List<Order>>() {}.getType());
    System.out.println(json.hashCode() + " " + gson.toJson(parsed).equals(json));
    System.out.println(gson.toJson(parsed.get(5)));
    System.out.println(new Gson().fromJson("{a: [1, 2.5e1, null, 'x'], b: {}}", Object.class));
    try {
      gson.fromJson("{\"id\": [}", Order.class);
    } catch (JsonSyntaxException e) {
      System.out.println(e.getMessage());
    }
  }
}
