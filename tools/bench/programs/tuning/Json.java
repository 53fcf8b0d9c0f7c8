import com.google.gson.*;
import com.google.gson.stream.JsonWriter;
import java.io.*;

// A real library: Gson writes a document, parses it into a tree, and prints the tree.
public class Json extends Benchmark {
  void write(JsonWriter out, int depth) throws IOException {
    out.beginObject().name("id").value(random(1000000)).name("title").value(word(900) + " \"" + word(900) + "\"");
    out.name("active").value(random(2) == 0).name("tags").beginArray();
    for (int i = random(4); i > 0; i--) out.value(word(30));
    out.endArray().name("children").beginArray();
    for (int i = depth == 0 ? 0 : 3; i > 0; i--) write(out, depth - 1);
    out.endArray().endObject();
  }

  static long total(JsonObject node) {
    long sum = node.get("active").getAsBoolean() ? node.get("id").getAsLong() : node.getAsJsonArray("tags").size();
    for (JsonElement child : node.getAsJsonArray("children")) sum += total(child.getAsJsonObject());
    return sum;
  }

  long run() throws IOException {
    long sum = 0;
    for (int i = scaled(60); i > 0; i--) {
      StringWriter text = new StringWriter();
      write(new JsonWriter(text), 4);
      JsonObject tree = JsonParser.parseString(text.toString()).getAsJsonObject();
      sum += total(tree) + tree.toString().hashCode();
    }
    return sum;
  }

  public static void main(String[] args) throws Exception { new Json().measure(args); }
}
