import java.io.*;
import java.nio.file.*;

// Writes and reads a temporary file through java.io, then through java.nio.file.
public class FileAccess {
  public static void main(String[] args) throws IOException {
    File file = new File(System.getProperty("java.io.tmpdir"), "mda-file-access-" + System.nanoTime());
    try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file)))) {
      out.writeUTF("header");
      for (int i = 0; i < 5000; i++) out.writeLong(i * 31L);
    }
    try (DataInputStream in = new DataInputStream(new FileInputStream(file))) {
      System.out.println(in.readUTF() + " " + in.skip(80) + " " + in.readLong() + " " + in.available());
    }
    try (RandomAccessFile random = new RandomAccessFile(file, "rw")) {
      random.seek(file.length() - 8);
      System.out.println(random.readLong() + " " + random.getFilePointer() + " " + file.isFile());
    }
    try (Writer writer = new FileWriter(file)) {
      writer.write("one\ntwo\n");
    }
    Path path = file.toPath();
    Files.writeString(path, "three\n", StandardOpenOption.APPEND);
    System.out.println(Files.readAllLines(path) + " " + Files.size(path) + " " + Files.readString(path).length());
    System.out.println(file.delete() + " " + Files.exists(path));
    try {
      new FileReader(file).close();
    } catch (FileNotFoundException e) {
      System.out.println(e.getMessage().endsWith("(No such file or directory)"));
    }
  }
}
