import java.util.*;

// Objects: shortest paths and a minimum spanning tree on a graph of linked vertices and edges.
public class Routes extends Benchmark {
  static final class Vertex {
    final List<Edge> edges = new ArrayList<>();
    int distance;
    Vertex parent = this;

    Vertex root() {
      Vertex vertex = this;
      while (vertex.parent != vertex) vertex = vertex.parent = vertex.parent.parent;
      return vertex;
    }
  }

  record Edge(Vertex from, Vertex to, int length) {}

  record Visit(Vertex vertex, int distance) implements Comparable<Visit> {
    public int compareTo(Visit other) { return Integer.compare(distance, other.distance); }
  }

  Vertex[] grid(int side) {
    Vertex[] vertices = new Vertex[side * side];
    for (int i = 0; i < vertices.length; i++) {
      vertices[i] = new Vertex();
      if (i % side > 0) connect(vertices[i], vertices[i - 1], 1 + random(20));
      if (i >= side) connect(vertices[i], vertices[i - side], 1 + random(20));
      if (i > 0 && random(10) == 0) connect(vertices[i], vertices[random(i)], 30 + random(60));
    }
    return vertices;
  }

  static void connect(Vertex a, Vertex b, int length) {
    a.edges.add(new Edge(a, b, length));
    b.edges.add(new Edge(b, a, length));
  }

  static long distancesFrom(Vertex source, Vertex[] vertices) {
    for (Vertex vertex : vertices) vertex.distance = Integer.MAX_VALUE;
    PriorityQueue<Visit> queue = new PriorityQueue<>();
    queue.add(new Visit(source, source.distance = 0));
    long sum = 0;
    for (Visit visit; (visit = queue.poll()) != null;) {
      if (visit.distance() > visit.vertex().distance) continue;
      sum += visit.distance();
      for (Edge edge : visit.vertex().edges) {
        int distance = visit.distance() + edge.length();
        if (distance < edge.to().distance) queue.add(new Visit(edge.to(), edge.to().distance = distance));
      }
    }
    return sum;
  }

  static long spanningTree(Vertex[] vertices) {
    List<Edge> edges = new ArrayList<>();
    for (Vertex vertex : vertices) edges.addAll(vertex.edges);
    edges.sort(Comparator.comparingInt(Edge::length));
    long sum = 0;
    for (Edge edge : edges) {
      Vertex a = edge.from().root();
      Vertex b = edge.to().root();
      if (a == b) continue;
      a.parent = b;
      sum += edge.length();
    }
    return sum;
  }

  long run() {
    long sum = 0;
    for (int round = scaled(25); round > 0; round--) {
      Vertex[] vertices = grid(32);
      for (int i = 0; i < 5; i++) sum += distancesFrom(vertices[random(vertices.length)], vertices);
      sum += spanningTree(vertices);
    }
    return sum;
  }

  public static void main(String[] args) throws Exception { new Routes().measure(args); }
}
