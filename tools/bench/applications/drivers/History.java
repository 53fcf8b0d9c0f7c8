// JGit: commits, packs and blames.
import java.io.File;
import java.nio.file.*;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.lib.PersonIdent;

public class History {
  public static void main(String[] args) throws Exception {
    var lines = Files.readAllLines(Path.of("catalog.xml"));
    try (Git git = Git.init().setDirectory(new File("scratch/repository")).call()) {
      for (int n = 1; n <= 30; n++) {
        Files.write(Path.of("scratch/repository/catalog.xml"), lines.subList(n, 100 * n));
        git.add().addFilepattern(".").call();
        PersonIdent author = new PersonIdent("author", "author@example.org", 1000L * n, 0);
        git.commit().setAuthor(author).setCommitter(author).setMessage("step " + n).call();
      }
      git.gc().call();
      System.out.println(git.blame().setFilePath("catalog.xml").call().getSourceCommit(1500).getName());
    }
  }
}
