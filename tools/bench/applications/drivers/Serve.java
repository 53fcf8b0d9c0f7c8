// Jetty. With a port it serves until it is ended; without, it answers its own requests.
import java.io.IOException;
import java.net.*;
import java.net.http.*;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.servlet.*;

public class Serve extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    response.getWriter().print(request.getPathInfo() + " " + request.getParameter("n"));
  }

  public static void main(String[] args) throws Exception {
    Server server = new Server(new InetSocketAddress("127.0.0.1", args.length > 0 ? Integer.parseInt(args[0]) : 0));
    new ServletContextHandler(server, "/").addServlet(Serve.class, "/*");
    server.start();
    if (args.length > 0) server.join();
    HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    int sum = 0;
    for (int n = 0; n < 1000; n++) {
      HttpRequest request = HttpRequest.newBuilder(server.getURI().resolve("/items?n=" + n)).build();
      sum = 31 * sum + client.send(request, HttpResponse.BodyHandlers.ofString()).body().hashCode();
    }
    System.out.println(sum);
    server.stop();
  }
}
