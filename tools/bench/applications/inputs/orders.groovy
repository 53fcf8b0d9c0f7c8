import groovy.json.JsonOutput
import groovy.transform.Canonical

@Canonical class Order { String city; int units; BigDecimal price }
def orders = (1..20000).collect { new Order("city${it % 7}", it % 13, it / 100) }
def totals = orders.groupBy { it.city }.collectEntries { city, own -> [city, own.sum { it.units * it.price }] }
println JsonOutput.toJson(totals.sort())
String.metaClass.shout = { -> delegate.toUpperCase() + '!' }
println 'done'.shout()
