var counts = {}, seed = 1;
for (var i = 0; i < 300000; i++) {
  seed = (seed * 1103 + 12345) % 65521;
  var word = seed.toString(36).replace(/[0-9]/g, "_");
  counts[word] = (counts[word] || 0) + 1;
}
print(JSON.stringify(Object.keys(counts).sort().slice(0, 9).map(function (word) { return [word, counts[word]]; })));
print(new java.lang.Runnable({run: function () {}}) instanceof java.lang.Runnable);
