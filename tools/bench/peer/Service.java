import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URL;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.h2.jdbcx.JdbcConnectionPool;

/** Jetty serves orders from H2 as JSON by Jackson, on loopback, to two clients of its own. */
public class Service extends AbstractHandler {
  public record Order(int id, int customer, String item, double price) {}

  final JdbcConnectionPool pool = JdbcConnectionPool.create("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1", "", "");
  final ObjectMapper json = new ObjectMapper();

  @Override
  public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    List<Order> orders = new ArrayList<>();
    try (Connection db = pool.getConnection();
        PreparedStatement query =
            db.prepareStatement("select * from orders where customer = ? and price > 5 order by item")) {
      query.setInt(1, Integer.parseInt(path.substring(1)));
      for (ResultSet row = query.executeQuery(); row.next(); )
        orders.add(new Order(row.getInt(1), row.getInt(2), row.getString(3), row.getDouble(4)));
    } catch (SQLException e) {
      throw new IOException(e);
    }
    Planted.work();
    json.writeValue(response.getOutputStream(), orders);
    base.setHandled(true);
  }

  static void load(URL server) {
    for (int i = 0; ; i++) {
      try (InputStream in = new URL(server, "/" + i % 100).openStream()) {
        in.readAllBytes();
      } catch (IOException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Service service = new Service();
    try (Connection db = service.pool.getConnection()) {
      db.createStatement().execute("create table orders(id int primary key, customer int, item varchar, price double)"
          + " as select x, mod(x, 100), 'item ' || mod(x * 31, 997), mod(x, 89) from system_range(1, 10000);"
          + " create index on orders(customer)");
    }
    Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    server.setHandler(service);
    server.start();
    URL url = server.getURI().toURL();
    for (int i = 0; i < 2; i++) new Thread(() -> load(url)).start();
    Planted.obey();
  }
}
