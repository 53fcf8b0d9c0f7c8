// Lucene: indexes the catalog's lines on disk, and searches them.
import java.nio.file.*;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;

public class Index {
  public static void main(String[] args) throws Exception {
    try (Directory directory = new MMapDirectory(Path.of("scratch/index"))) {
      try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig(new StandardAnalyzer()))) {
        for (String line : Files.readAllLines(Path.of("catalog.xml")))
          writer.addDocument(java.util.List.of(new TextField("text", line, Field.Store.YES)));
      }
      IndexSearcher searcher = new IndexSearcher(DirectoryReader.open(directory));
      for (ScoreDoc hit : searcher.search(new FuzzyQuery(new Term("text", "abcd")), 9).scoreDocs)
        System.out.println(hit.score + " " + searcher.doc(hit.doc).get("text"));
    }
  }
}
