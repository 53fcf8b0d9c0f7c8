import java.util.Random;
import org.jgrapht.Graph;
import org.jgrapht.alg.color.GreedyColoring;
import org.jgrapht.alg.connectivity.KosarajuStrongConnectivityInspector;
import org.jgrapht.alg.flow.EdmondsKarpMFImpl;
import org.jgrapht.alg.scoring.PageRank;
import org.jgrapht.alg.shortestpath.*;
import org.jgrapht.alg.spanning.KruskalMinimumSpanningTree;
import org.jgrapht.graph.*;

// JGraphT: paths, components, flows, spanning trees and ranks on a random graph.
public class UsesGraphs {
  public static void main(String[] args) {
    // Edges are numbers, since the identity hashes of edge objects would change the order of work from run to run.
    Graph<Integer, Integer> graph = new SimpleDirectedWeightedGraph<>(null, null);
    Random random = new Random(3);
    for (int vertex = 0; vertex < 60; vertex++) graph.addVertex(vertex);
    for (int edge = 0; edge < 240; edge++) {
      int from = edge % 60;
      int to = (from + 1 + random.nextInt(59)) % 60;
      if (graph.addEdge(from, to, edge)) graph.setEdgeWeight(edge, 1 + random.nextInt(30));
    }
    System.out.println(new DijkstraShortestPath<>(graph).getPath(0, 59).getVertexList());
    System.out.println(new BellmanFordShortestPath<>(graph).getPathWeight(0, 59));
    System.out.println(new FloydWarshallShortestPaths<>(graph).getShortestPathsCount());
    System.out.println(new KosarajuStrongConnectivityInspector<>(graph).stronglyConnectedSets().size());
    System.out.println(new EdmondsKarpMFImpl<>(graph).getMaximumFlowValue(0, 59));
    System.out.println(new PageRank<>(graph).getVertexScore(7));
    Graph<Integer, Integer> undirected = new AsUndirectedGraph<>(graph);
    System.out.println(new KruskalMinimumSpanningTree<>(undirected).getSpanningTree().getWeight());
    System.out.println(new GreedyColoring<>(undirected).getColoring().getNumberColors());
  }
}
