import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Random;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;

/** Lucene indexes made-up text, then answers a mix of queries. */
public class Search {
  static final Random RANDOM = new Random(1);

  static String word() {
    return "w" + (int) Math.pow(5000, RANDOM.nextDouble());
  }

  static Query query(int kind) {
    if (kind == 0) return new PhraseQuery("text", word(), word());
    if (kind == 1) return new PrefixQuery(new Term("text", word() + "1"));
    BooleanQuery.Builder terms = new BooleanQuery.Builder();
    for (int i = 0; i < 3; i++)
      terms.add(new TermQuery(new Term("text", word())), kind == 2 ? Occur.MUST : Occur.SHOULD);
    return terms.build();
  }

  static void search(IndexSearcher searcher) {
    try {
      for (int i = 0; ; i++) {
        searcher.search(query(i & 3), 10);
        Planted.work();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void main(String[] args) throws IOException {
    IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig());
    for (int i = 0; i < 20_000; i++) {
      StringBuilder text = new StringBuilder();
      for (int j = 0; j < 50; j++) text.append(word()).append(' ');
      Document document = new Document();
      document.add(new TextField("text", text.toString(), Field.Store.NO));
      writer.addDocument(document);
    }
    IndexSearcher searcher = new IndexSearcher(DirectoryReader.open(writer));
    new Thread(() -> search(searcher)).start();
    Planted.obey();
  }
}
