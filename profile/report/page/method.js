// One method: its findings, callers and compiled code, and its bytecode beside its profile.

const LISTING_ROWS = 300; // drawn at once, around the chosen one
const FEW = 8;

function profileCell(records) {
  return records.map(([, marks, remainder, remainderLabel, ...counts]) => {
    const parts = countedParts(counts);
    for (const part of parts) part.isRemainder = part.label === 'other';
    if (remainder > 0) parts.push({label: text(remainderLabel), count: remainder, isRemainder: true});
    const note = text(marks) && html('div', {class: 'marks'}, briefly(text(marks)));
    if (parts.length === 0) return note || '0';
    if (parts[0].label === 'count') return [html('div', {}, grouped(parts[0].count)), note];
    // Shares of the rows alone would be wrong.
    if (remainder === null) return [parts.map((part) => html('div', {}, briefly(part.label), ` ${grouped(part.count)}`)), note];
    return [shareBar(parts, remainder > 0 ? 'about ' : ''), note];
  });
}

function calleesCost(samples) {
  const share = cpuShare(Math.min(samples, data.time.samples));
  return html('span', {class: 'cost', title: 'In the methods called, without dispatch'}, ` ${share} of CPU`);
}

// A call links to the method that it names, and to each other that it is known to reach.
function instructionCell(instruction, edges) {
  const [, opcode, target] = instruction.match(/^(invoke\w+ )(.*)/s) ?? [];
  if (!target) return briefly(instruction);
  const named = methodWithSignature(target);
  const others = edges.filter((edge) => edge.callee !== named).sort(busiestFirst);
  const samples = edges.reduce((sum, edge) => sum + edge.samples, 0);
  const link = (edge) => html('div', {}, '\u2192 ', placeLink({method: edge.callee}));
  return [
    opcode,
    named ? html('a', {href: addressOf(shownTab, named)}, briefly(target)) : briefly(target),
    samples > 0 && calleesCost(samples),
    others.slice(0, 3).map(link),
    others.length > 3 && section(`${others.length - 3} more`, () => others.slice(3).map(link)),
  ];
}

const busiestFirst = (a, b) => b.samples - a.samples || b.calls - a.calls;

function listing(method, chosenBci) {
  const instructions = new Map();
  let next = 0;
  for (const [length, instruction] of chunks(method.code, 2)) {
    instructions.set(next, text(instruction));
    next += length;
  }
  const [records, found] = [new Map(), new Map()];
  for (const record of method.records) addTo(records, record[0], record);
  for (const finding of method.findings) addTo(found, finding.bci, finding);
  const lines = new Map(chunks(method.lines, 2));
  const bcis = [...new Set([...instructions.keys(), ...records.keys()])].sort((a, b) => a - b);

  function sourceRow(line) {
    const source = data.sources[method.source]?.[line - 1]?.trim();
    const number = html('td', {class: 'number'}, source && `${line}`);
    return html('tr', {class: 'source'}, number, html('td', {colspan: 2}, source || `line ${line}`));
  }
  const findingRow = (finding) => html('tr', {class: 'found'}, html('td'), html('td', {colspan: 2}, findingCard(finding)));
  const edgesAt = (bci) => callGraph().from.get(method)?.get(bci) ?? [];
  const rowsAt = (bci) => [
    lines.has(bci) && sourceRow(lines.get(bci)),
    html(
      'tr',
      bci === chosenBci ? {class: 'chosen', tabindex: -1} : {},
      html('td', {class: 'number'}, html('a', {class: 'faint', href: addressOf(shownTab, method, bci)}, `${bci}`)),
      html('td', {colspan: !records.has(bci) && 2}, instructionCell(instructions.get(bci) ?? '', edgesAt(bci))),
      records.has(bci) && html('td', {}, profileCell(records.get(bci))),
    ),
    (found.get(bci) ?? []).map(findingRow),
  ];
  function folded(some, which) {
    const body = html('tbody');
    const unfold = () => body.replaceWith(html('tbody', {}, some.map(rowsAt)));
    const label = `Show the ${grouped(some.length)} ${which} instructions`;
    return some.length > 0 && fill(body, {}, [html('tr', {}, html('td'), html('td', {colspan: 2}, button(label, unfold)))]);
  }
  const first = Math.max(0, Math.min(bcis.indexOf(chosenBci) - LISTING_ROWS / 2, bcis.length - LISTING_ROWS));
  return html(
    'table',
    {class: 'listing'},
    html('colgroup', {}, html('col'), html('col'), html('col')),
    folded(bcis.slice(0, first), 'earlier'),
    html('tbody', {}, bcis.slice(first, first + LISTING_ROWS).map(rowsAt)),
    folded(bcis.slice(first + LISTING_ROWS), 'later'),
  );
}

const siteLink = (method, bci) => placeLink({method, bci, line: bci === null ? null : lineAt(method, bci)});

function callersSection(method) {
  const edges = [...(callGraph().into.get(method) ?? [])].sort(busiestFirst);
  const item = (edge) => {
    const facts = [edge.samples > 0 && `${cpuShare(edge.samples)} of CPU`, edge.calls && `${grouped(edge.calls)} calls`];
    return html('li', {}, siteLink(edge.method, edge.bci), html('span', {class: 'faint'}, ` ${facts.filter(Boolean).join(', ')}`));
  };
  const list = (some) => html('ul', {class: 'callers'}, some.map(item));
  const contents = () => [
    list(edges.slice(0, FEW)),
    edges.length > FEW && section(`${edges.length - FEW} more`, () => list(edges.slice(FEW))),
  ];
  return edges.length > 0 && section(`Callers: ${grouped(edges.length)}`, contents, true);
}

function inliningTree({scopes, calls}) {
  const methodIn = (scope) => codeMethods()[scopes[3 * scope]];
  const rows = new Map();
  chunks(scopes, 3).forEach(([, caller, bci], scope) => {
    if (scope > 0) addTo(rows, caller, {bci, scope, verb: 'inlined', target: methodIn(scope)});
  });
  for (const [scope, bci, name, index, why] of chunks(calls, 5))
    addTo(rows, scope, {bci, verb: 'call', target: {name: text(name), method: methods[index]}, why: text(why)});
  function branch(scope) {
    const {method} = methodIn(scope);
    const item = (row) =>
      html(
        'li',
        {},
        html(method ? 'a' : 'span', {class: 'faint', href: method && addressOf(shownTab, method, row.bci)}, `@${row.bci}`),
        html('span', {class: row.verb}, ` ${row.verb} `),
        placeLink(row.target),
        row.why && html('span', {class: 'faint'}, ` ${row.why}`),
        row.scope && branch(row.scope),
      );
    return rows.has(scope) && html('ul', {class: 'tree'}, rows.get(scope).sort((a, b) => a.bci - b.bci).map(item));
  }
  return branch(0) || html('p', {class: 'faint'}, 'It shows no inlined method and no call.');
}

function codeSections(method) {
  const compiled = (compilation) => {
    const facts = [`Compiled at level ${compilation.level}`, `id ${compilation.id}`, `${grouped(compilation.size)} bytes`];
    if (compilation.osrBci !== null) facts.push(`OSR at bci ${compilation.osrBci}`);
    if (compilation.samples) facts.push(`${cpuShare(compilation.samples)} of CPU`);
    return section(facts.join(', '), () => [inliningTree(compilation), html('p', {class: 'faint'}, data.codeCaveat)]);
  };
  const hosts = [...(compilations().inlining.get(method) ?? [])].sort((a, b) => b.samples - a.samples || b.level - a.level);
  const host = ({root, level, id}) => html('li', {}, placeLink(root), html('span', {class: 'faint'}, ` level ${level}, id ${id}`));
  return [
    (compilations().of.get(method) ?? []).map(compiled),
    hosts.length > 0 && section(`Inlined into: ${grouped(hosts.length)}`, () => html('ul', {}, hosts.map(host))),
  ];
}

function methodPage(method, bci) {
  const facts = method.total ? [`self ${cpuShare(method.self) || '0%'}, total ${cpuShare(method.total)} of CPU`] : [];
  if (method.traps === undefined) facts.push('no profile');
  else facts.push(`${grouped(method.invocations)} invocations`, `${grouped(method.backedges)} backedges`);
  if (method.level !== null) facts.push(`level ${method.level}${method.level === 4 ? ', where counts stop' : ''}`);
  if (method.traps) facts.push(`traps: ${method.traps}`);
  const heading = html(
    'div',
    {class: 'heading'},
    html('h2', {tabindex: -1}, breakable(method.name), html('span', {class: 'faint'}, briefly(method.descriptor))),
    html('div', {class: 'faint'}, facts.join(' \u00b7 ')),
  );
  const place = ({bci, line}) =>
    bci !== null && html('a', {href: addressOf(shownTab, method, bci)}, line === null ? `bci ${bci}` : `line ${line}`);
  const cards = () => method.findings.map((finding) => findingCard(finding, place(finding)));
  return html(
    'div',
    {},
    heading,
    method.findings.length > 0 && section(`Findings: ${method.findings.length}`, cards, method.findings.length <= FEW),
    callersSection(method),
    codeSections(method),
    listing(method, bci),
  );
}
