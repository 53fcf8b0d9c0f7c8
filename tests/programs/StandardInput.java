import java.io.*;
import java.util.Scanner;

// Reads StandardInput.in as bytes, as lines and as tokens.
public class StandardInput {
  public static void main(String[] args) throws IOException {
    System.out.println((char) System.in.read());
    BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));
    System.out.println(reader.readLine());
    Scanner scanner = new Scanner(reader);
    PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
    long sum = 0;
    while (scanner.hasNext()) {
      if (scanner.hasNextInt()) sum += scanner.nextInt();
      else if (scanner.hasNextDouble()) out.println(scanner.nextDouble() * 2);
      else out.println(scanner.next());
    }
    out.println(sum + " " + System.in.read());
    out.flush();
  }
}
