import java.util.*;

// Objects: scans and parses expressions, folds their constants with a visitor, and evaluates the trees.
public class Parser extends Benchmark {
  enum Kind { NUMBER, NAME, LET, IN, IF, THEN, ELSE, SYMBOL, END }

  record Token(Kind kind, String text, int value) {}

  static final class Scanner {
    private static final Map<String, Kind> KEYWORDS =
        new HashMap<>(Map.of("let", Kind.LET, "in", Kind.IN, "if", Kind.IF, "then", Kind.THEN, "else", Kind.ELSE));
    private final String source;
    private int at;

    Scanner(String source) { this.source = source; }

    private char peek() { return at < source.length() ? source.charAt(at) : 0; }

    Token next() {
      while (peek() == ' ') at++;
      int start = at;
      if (peek() == 0) return new Token(Kind.END, null, 0);
      if (Character.isDigit(peek())) {
        int value = 0;
        while (Character.isDigit(peek())) value = value * 10 + source.charAt(at++) - '0';
        return new Token(Kind.NUMBER, null, value);
      }
      while (Character.isLetter(peek())) at++;
      if (at == start) return new Token(Kind.SYMBOL, null, source.charAt(at++));
      String word = source.substring(start, at);
      return new Token(KEYWORDS.getOrDefault(word, Kind.NAME), word, 0);
    }
  }

  record Scope(String name, int value, Scope outer) {}

  interface Visitor<R> {
    R constant(Constant node);
    R variable(Variable node);
    R binary(Binary node);
    R let(Let node);
    R choice(Choice node);
  }

  interface Node {
    int evaluate(Scope scope);
    <R> R accept(Visitor<R> visitor);
  }

  record Constant(int value) implements Node {
    public int evaluate(Scope scope) { return value; }
    public <R> R accept(Visitor<R> visitor) { return visitor.constant(this); }
  }

  record Variable(String name) implements Node {
    public int evaluate(Scope scope) {
      while (scope != null && !scope.name().equals(name)) scope = scope.outer();
      return scope == null ? 1 : scope.value();
    }

    public <R> R accept(Visitor<R> visitor) { return visitor.variable(this); }
  }

  record Binary(int operator, Node left, Node right) implements Node {
    public int evaluate(Scope scope) {
      int a = left.evaluate(scope);
      int b = right.evaluate(scope);
      return switch (operator) {
        case '+' -> a + b;
        case '-' -> a - b;
        case '*' -> a * b;
        case '/' -> b == 0 ? 0 : a / b;
        default -> a < b ? 1 : 0;
      };
    }

    public <R> R accept(Visitor<R> visitor) { return visitor.binary(this); }
  }

  record Let(String name, Node value, Node body) implements Node {
    public int evaluate(Scope scope) { return body.evaluate(new Scope(name, value.evaluate(scope), scope)); }
    public <R> R accept(Visitor<R> visitor) { return visitor.let(this); }
  }

  record Choice(Node test, Node yes, Node no) implements Node {
    public int evaluate(Scope scope) { return (test.evaluate(scope) > 0 ? yes : no).evaluate(scope); }
    public <R> R accept(Visitor<R> visitor) { return visitor.choice(this); }
  }

  static final class Folder implements Visitor<Node> {
    public Node constant(Constant node) { return node; }
    public Node variable(Variable node) { return node; }
    public Node let(Let node) { return new Let(node.name(), node.value().accept(this), node.body().accept(this)); }

    public Node binary(Binary node) {
      Binary folded = new Binary(node.operator(), node.left().accept(this), node.right().accept(this));
      boolean known = folded.left() instanceof Constant && folded.right() instanceof Constant;
      return known ? new Constant(folded.evaluate(null)) : folded;
    }

    public Node choice(Choice node) {
      Node test = node.test().accept(this);
      if (test instanceof Constant known) return (known.value() > 0 ? node.yes() : node.no()).accept(this);
      return new Choice(test, node.yes().accept(this), node.no().accept(this));
    }
  }

  static final class Reader {
    private final Scanner scanner;
    private Token token;

    Reader(String source) {
      scanner = new Scanner(source);
      token = scanner.next();
    }

    private Token expect(Kind kind) {
      Token taken = token;
      if (taken.kind() != kind) throw new IllegalStateException("expected " + kind + ", found " + taken);
      token = scanner.next();
      return taken;
    }

    private int precedence() {
      if (token.kind() != Kind.SYMBOL) return 0;
      return switch (token.value()) {
        case '<' -> 1;
        case '+', '-' -> 2;
        case '*', '/' -> 3;
        default -> 0;
      };
    }

    Node expression(int above) {
      Node left = primary();
      for (int level; (level = precedence()) > above;) {
        left = new Binary(expect(Kind.SYMBOL).value(), left, expression(level));
      }
      return left;
    }

    private Node after(Kind kind) {
      expect(kind);
      return expression(0);
    }

    private Node primary() {
      switch (token.kind()) {
        case NUMBER: return new Constant(expect(Kind.NUMBER).value());
        case NAME: return new Variable(expect(Kind.NAME).text());
        case IF: return new Choice(after(Kind.IF), after(Kind.THEN), after(Kind.ELSE));
        case LET:
          expect(Kind.LET);
          return new Let(expect(Kind.NAME).text(), after(Kind.SYMBOL), after(Kind.IN));
        default:
          Node inner = after(Kind.SYMBOL);
          expect(Kind.SYMBOL);
          return inner;
      }
    }
  }

  StringBuilder write(StringBuilder out, int depth) {
    if (depth == 0) return random(3) == 0 ? out.append(word(6)) : out.append(random(1000));
    int below = depth - 1;
    switch (random(6)) {
      case 0:
        write(out.append("(let ").append(word(6)).append(" = "), below);
        return write(out.append(" in "), below).append(')');
      case 1:
        write(write(out.append("(if "), below).append(" then "), below);
        return write(out.append(" else "), below).append(')');
      case 2: return write(out.append('('), below).append(')');
      default: return write(write(out, below).append(' ').append("+-*/<".charAt(random(5))).append(' '), below);
    }
  }

  long run() {
    String[] sources = new String[scaled(40)];
    for (int i = 0; i < sources.length; i++) sources[i] = write(new StringBuilder(), 7).toString();
    long sum = 0;
    for (int i = 0; i < scaled(800); i++) {
      Node tree = new Reader(sources[i % sources.length]).expression(0);
      Node folded = tree.accept(new Folder());
      for (int x = 0; x < 4; x++) sum = sum * 3 + (x == 0 ? tree : folded).evaluate(new Scope("bace", x, null));
    }
    return sum;
  }

  public static void main(String[] args) throws Exception { new Parser().measure(args); }
}
