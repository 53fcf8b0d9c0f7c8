// Scala's collections, whose few helpers serve every closure of the program.
object Orders {
  case class Order(id: Int, city: String, items: List[Int])

  def main(args: Array[String]): Unit = {
    val orders = (1 to 20000).map(id => Order(id, "city" + id % 37, List.tabulate(id % 9)(n => (id * 31 + n) % 1000)))
    val byCity = orders.filter(_.items.nonEmpty).groupBy(_.city).mapValues(_.flatMap(_.items).sum).toList.sortBy(_._2)
    val counts = orders.iterator.flatMap(_.items).foldLeft(Map.empty[Int, Int]) { (seen, item) =>
      seen.updated(item, seen.getOrElse(item, 0) + 1)
    }
    val pairs = for (order <- orders.toList; item <- order.items if item % 3 == 0) yield (order.id, item)
    val rising = orders.map(_.items.map(_ * 2L).sum).sliding(2).count(pair => pair.head < pair.last)
    println((byCity.take(3), counts.maxBy(_.swap), pairs.map { case (id, item) => id ^ item }.toSet.size, rising))
  }
}
