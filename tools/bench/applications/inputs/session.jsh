record Point(int x, int y) {}
var points = java.util.stream.IntStream.range(0, 99).mapToObj(n -> new Point(n, n * n % 7)).toList();
System.out.println(points.stream().filter(point -> point.y() == 4).count());
/exit
