import java.io.*;
import java.util.Arrays;
import org.objectweb.asm.*;
import org.objectweb.asm.commons.*;
import org.objectweb.asm.tree.*;
import org.objectweb.asm.tree.analysis.*;
import org.objectweb.asm.util.TraceClassVisitor;

// ASM: reads one of its own classes from its jar, analyses it, renames it, writes it and lists it.
public class UsesAsm {
  public static void main(String[] args) throws IOException, AnalyzerException {
    ClassReader reader;
    try (InputStream in = UsesAsm.class.getResourceAsStream("/org/objectweb/asm/ByteVector.class")) {
      reader = new ClassReader(in.readAllBytes());
    }
    ClassNode node = new ClassNode();
    reader.accept(node, 0);
    for (MethodNode method : node.methods) {
      int reachable = 0;
      for (Frame<BasicValue> frame : new Analyzer<>(new BasicVerifier()).analyze(node.name, method)) {
        if (frame != null) reachable++;
      }
      System.out.println(method.name + method.desc + " " + reachable);
    }
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    node.accept(new ClassRemapper(writer, new SimpleRemapper(node.name, "renamed/Bytes")));
    byte[] written = writer.toByteArray();
    StringWriter listing = new StringWriter();
    new ClassReader(written).accept(new TraceClassVisitor(new PrintWriter(listing)), ClassReader.EXPAND_FRAMES);
    System.out.println(written.length + " " + Arrays.hashCode(written) + " " + listing.toString().hashCode());
  }
}
