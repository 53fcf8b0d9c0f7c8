// FreeMarker fills a page from beans, and jsoup selects from it.
import freemarker.template.*;
import java.io.StringWriter;
import java.time.LocalDate;
import java.util.Map;

public class Pages {
  public static void main(String[] args) throws Exception {
    String text = "<table><#list days as day><tr class=${day.dayOfWeek}><td>${day.dayOfYear?string('000')}</#list>";
    StringWriter page = new StringWriter();
    new Template("page", text, new Configuration(Configuration.VERSION_2_3_31))
        .process(Map.of("days", LocalDate.of(2000, 1, 1).datesUntil(LocalDate.of(2060, 1, 1)).toList()), page);
    System.out.println(org.jsoup.Jsoup.parse(page.toString()).select("tr.FRIDAY > td:contains(013)").size());
  }
}
