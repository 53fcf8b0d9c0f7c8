function Account(name) { this.name = name; this.entries = []; }
Account.prototype.book = function (amount) { this.entries.push({amount: amount, large: amount > 700}); };
Account.prototype.total = function () {
  return this.entries.filter(function (entry) { return !entry.large; })
      .reduce(function (sum, entry) { return sum + entry.amount; }, 0);
};
var accounts = {}, seed = 1;
for (var i = 0; i < 30000; i++) {
  seed = (seed * 1103 + 12345) % 65521;
  var name = "account" + seed % 500;
  (accounts[name] = accounts[name] || new Account(name)).book(seed % 1000);
}
Object.keys(accounts).map(function (key) { return [key, accounts[key].total()]; })
    .sort(function (a, b) { return b[1] - a[1]; }).slice(0, 9).join(" ");
