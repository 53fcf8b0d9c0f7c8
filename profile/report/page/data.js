// Gives names to the data that page.cpp writes, and links its methods to each other.
'use strict';

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const text = (id) => data.strings[id];

function once(make) {
  let made;
  return () => (made ??= make());
}

function chunks(flat, size) {
  return Array.from({length: flat.length / size}, (_, i) => flat.slice(size * i, size * (i + 1)));
}

function addTo(map, key, item) {
  if (map.has(key)) map.get(key).push(item);
  else map.set(key, [item]);
}

const countedParts = (flat) => chunks(flat, 2).map(([label, count]) => ({label: text(label), count}));
const totalOf = (parts) => parts.reduce((sum, part) => sum + part.count, 0);

// ---- Methods ----

const methodsByKey = new Map();
const methodsByName = new Map();

// One that was sampled but never profiled has only its names.
const methods = data.methods.map(([holder, stableHolder, shortName, descriptor, self, total, ...profile]) => {
  const [traps, invocations = null, backedges = null, level = null, deopts = null, source, ...lists] = profile;
  const [lines = [], code = [], records = [], callers = []] = lists;
  const name = `${text(holder)}::${text(shortName)}`;
  const method = {name, descriptor: text(descriptor), self, total, traps: text(traps), findings: []};
  Object.assign(method, {invocations, backedges, level, deopts, source, lines, code, records, callers});

  // The key names it in an address, and in the next report too. Only class loaders can make two alike.
  const key = `${text(stableHolder)}::${text(shortName)}${method.descriptor}`;
  method.key = key;
  for (let copy = 2; methodsByKey.has(method.key); ++copy) method.key = `${key}~${copy}`;
  methodsByKey.set(method.key, method);
  addTo(methodsByName, name, method);
  return method;
});

const PRIMITIVES = {B: 'byte', C: 'char', D: 'double', F: 'float', I: 'int', J: 'long', S: 'short', Z: 'boolean'};

// (I[Ljava/lang/String;)V is (int, String[]).
function parametersOf(descriptor) {
  const types = [...descriptor.split(')')[0].matchAll(/(\[*)(?:L(?:[^;]*\/)?([^;]*);|(\w))/g)];
  return `(${types.map(([, array, name, letter]) => (name ?? PRIMITIVES[letter]) + '[]'.repeat(array.length)).join(', ')})`;
}

function labelOf(method) {
  const overloads = methodsByName.get(method.name);
  if (overloads.length === 1 || !method.descriptor) return method.name;
  const parameters = parametersOf(method.descriptor);
  const isEnough = overloads.every((other) => other === method || parametersOf(other.descriptor) !== parameters);
  return method.name + (isEnough ? parameters : method.key.slice(method.key.indexOf('(')));
}

function methodWithSignature(signature) {
  const [name] = signature.split('(');
  return methodsByName.get(name)?.find((method) => name + method.descriptor === signature);
}

const lineAt = (method, bci) => chunks(method.lines, 2).findLast(([start]) => start <= bci)?.[1] ?? null;

// Every row that links to a method begins alike.
function places(rows, rest) {
  return rows.map(([name, index, bci, line, ...more]) => {
    const method = methods[index];
    return {name: method?.name ?? text(name), method, bci, line, ...rest(more)};
  });
}

const findings = places(data.findings, ([kind, severity, advice, message, cost]) => ({
  kind: text(kind),
  severity: text(severity),
  advice: text(advice),
  message,
  cost,
}));
for (const finding of findings) finding.method?.findings.push(finding);

// ---- Compiled code and samples ----

const namedMethods = (flat) => chunks(flat, 2).map(([name, index]) => ({name: text(name), method: methods[index]}));
const codeMethods = once(() => namedMethods(data.codeMethods ?? []));
const sampledMethods = once(() => namedMethods(data.time?.methods ?? []));

// Each compilation under the method that it compiles, and under those that it inlines.
const compilations = once(() => {
  const index = {of: new Map(), inlining: new Map()};
  for (const [id, level, osrBci, size, samples, scopes, calls] of data.code ?? []) {
    const compilation = {id, level, osrBci, size, samples, scopes, calls, root: codeMethods()[scopes[0]]};
    addTo(index.of, compilation.root.method, compilation);
    for (let at = 3; at < scopes.length; at += 3) {
      const {method} = codeMethods()[scopes[at]];
      if (index.inlining.get(method)?.at(-1) !== compilation) addTo(index.inlining, method, compilation);
    }
  }
  return index;
});

const sampleNodes = once(() => {
  const nodes = [];
  for (const [caller, method, bci, kind, inlined, self] of chunks(data.time?.nodes ?? [], 6))
    nodes.push({caller: nodes[caller], what: sampledMethods()[method], bci, kind: text(kind), inlined, self, total: self});
  for (let i = nodes.length; i-- > 0; ) if (nodes[i].caller) nodes[i].caller.total += nodes[i].total;
  return nodes;
});

// Who calls whom, as far as the profiles, the compiled code and the samples show.
const callGraph = once(() => {
  const graph = {into: new Map(), from: new Map()};
  function edge(caller, bci, callee) {
    if (!caller || !callee) return {};
    if (!graph.from.has(caller)) graph.from.set(caller, new Map());
    const sites = graph.from.get(caller);
    let found = sites.get(bci)?.find((each) => each.callee === callee);
    if (found) return found;
    found = {method: caller, bci, callee, calls: null, samples: 0};
    addTo(sites, bci, found);
    addTo(graph.into, callee, found);
    return found;
  }
  for (const callee of methods)
    for (const [caller, bci, calls] of chunks(callee.callers, 3)) edge(methods[caller], bci, callee).calls = calls;
  for (const [, , , , , scopes, calls] of data.code ?? []) {
    const methodIn = (scope) => codeMethods()[scopes[3 * scope]].method;
    for (let at = 3; at < scopes.length; at += 3) edge(methodIn(scopes[at + 1]), scopes[at + 2], methodIn(at / 3));
    for (let at = 0; at < calls.length; at += 5) edge(methodIn(calls[at]), calls[at + 1], methods[calls[at + 3]]);
  }
  for (const node of sampleNodes()) {
    const found = edge(node.caller?.what.method, node.caller?.bci, node.what.method);
    let outer = node.caller; // a recursive call counts once
    while (outer && outer.edge !== found) outer = outer.caller;
    if (!outer) found.samples += node.total;
    node.edge = found;
  }
  return graph;
});
