// Fills and queries a database at a JDBC URL.
import java.sql.*;

public class Sql {
  public static void main(String[] args) throws SQLException {
    try (Connection connection = DriverManager.getConnection(args[0]);
         Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("create table sale(id int primary key, city varchar(20), price int)");
      PreparedStatement insert = connection.prepareStatement("insert into sale values(?, ?, ?)");
      for (int id = 0; id < 20_000; id++) {
        insert.setInt(1, id);
        insert.setString(2, "city" + id % 11);
        insert.setInt(3, id * 31 % 1000);
        insert.execute();
      }
      connection.commit();
      ResultSet rows = statement.executeQuery(
          "select a.city, sum(b.price) from sale a join sale b on b.id = a.price group by a.city order by a.city");
      while (rows.next()) System.out.println(rows.getString(1) + " " + rows.getLong(2));
      connection.commit();
    }
  }
}
