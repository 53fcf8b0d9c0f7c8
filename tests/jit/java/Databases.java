// H2 and Derby on files: threads write at once, and the data is read back after the database has been closed.
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

public class Databases {
  static Void fill(String url, int writer) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
         PreparedStatement insert = connection.prepareStatement("insert into sales values (?, ?, ?)")) {
      connection.setAutoCommit(false);
      for (int i = 0; i < 200; i++) {
        insert.setInt(1, writer * 1000 + i);
        insert.setString(2, "item " + i % 5);
        insert.setLong(3, (long) i * i + writer);
        insert.executeUpdate();
        if (i % 50 == 49 && i < 150) connection.commit();
      }
      connection.rollback();
    }
    return null;
  }

  static void use(String url, String creating, String closing) throws Exception {
    try (Connection connection = DriverManager.getConnection(url + creating)) {
      connection.createStatement().execute("create table sales (id int primary key, item varchar(20), price bigint)");
      ExecutorService pool = Executors.newFixedThreadPool(3);
      List<Callable<Void>> fillers = List.of(() -> fill(url, 1), () -> fill(url, 2), () -> fill(url, 3));
      for (Future<Void> done : pool.invokeAll(fillers))
        done.get();
      pool.shutdown();
    }
    close(closing);
    try (Connection connection = DriverManager.getConnection(url); Statement statement = connection.createStatement()) {
      ResultSet rows =
          statement.executeQuery("select item, count(*), sum(price) from sales group by item order by item");
      while (rows.next()) System.out.println(rows.getString(1) + " " + rows.getInt(2) + " " + rows.getLong(3));
      statement.execute("insert into sales values (1000, 'twice', 0)");
    } catch (SQLException e) {
      System.out.println(e.getSQLState());
    }
    close(closing);
  }

  static void close(String url) {
    try {
      if (url != null) DriverManager.getConnection(url);
    } catch (SQLException e) {
      System.out.println(e.getSQLState());
    }
  }

  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory("databases");
    System.setProperty("derby.system.home", folder.toString());
    try {
      use("jdbc:h2:" + folder.resolve("h2"), "", null);
      use("jdbc:derby:sales", ";create=true", "jdbc:derby:sales;shutdown=true");
      close("jdbc:derby:;shutdown=true");
    } finally {
      for (Path path : Files.walk(folder).sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
    }
  }
}
