// PDFBox: writes a document, reads its text back, and draws its first page.
import java.io.*;
import javax.imageio.ImageIO;
import org.apache.pdfbox.pdmodel.*;
import org.apache.pdfbox.pdmodel.font.PDType0Font;
import org.apache.pdfbox.rendering.PDFRenderer;
import org.apache.pdfbox.text.PDFTextStripper;

public class Letters {
  public static void main(String[] args) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (PDDocument document = new PDDocument()) {
      PDType0Font font = PDType0Font.load(document, new File("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"));
      for (int n = 0; n < 200; n++) {
        document.addPage(new PDPage());
        try (PDPageContentStream page = new PDPageContentStream(document, document.getPage(n))) {
          page.beginText();
          page.setFont(font, 30);
          page.newLineAtOffset(90, 600);
          page.showText("Letter " + n);
          page.endText();
        }
      }
      document.save(bytes);
    }
    try (PDDocument document = PDDocument.load(bytes.toByteArray())) {
      System.out.print(new PDFTextStripper().getText(document));
      ImageIO.write(new PDFRenderer(document).renderImage(0), "jpeg", new File("page.jpeg"));
    }
  }
}
