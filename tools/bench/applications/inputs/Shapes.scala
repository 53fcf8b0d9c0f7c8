sealed trait Shape
case class Circle(radius: Double) extends Shape
case class Group(parts: List[Shape]) extends Shape

object Shapes extends App {
  def area(shape: Shape): Double = shape match {
    case Circle(radius) => math.Pi * radius * radius
    case Group(parts) => parts.map(area).sum
  }
  println((for (n <- 1 to 9; if n % 2 == 1) yield Group(List.fill(n)(Circle(n)))).groupBy(area(_) > 100).keys)
}
