// The JDK's own XSLT, which compiles a style sheet to classes in a module of their own.
import java.io.File;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.*;

public class Transform {
  public static void main(String[] args) throws Exception {
    TransformerFactory.newDefaultInstance()
        .newTransformer(new StreamSource(new File("catalog.xsl")))
        .transform(new StreamSource(new File("catalog.xml")), new StreamResult(System.out));
  }
}
