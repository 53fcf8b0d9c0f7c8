// Draws the HTML report from the data that page.cpp writes. Text from a profile only ever becomes text nodes.
'use strict';

const PAGE_ROWS = 40; // rows are drawn this many at a time, so a large profile opens as quickly as a small one
const LEGEND_PARTS = 8;
const PART_COLOURS = 4;
const FIXED_COLOURS = new Map([
  ['other', 'other'],
  ['not taken', 'part1'],
]);

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const text = (id) => data.strings[id];
const grouped = (count) => (count === null ? '?' : String(count).replace(/\B(?=(\d{3})+$)/g, ','));
const milliseconds = (ns) => (ns === null ? '' : (ns / 1e6).toFixed(2));

function percent(part, whole) {
  const share = (100 * part) / whole;
  if (part > 0 && share < 0.05) return '<0.1%';
  return part < whole && share >= 99.95 ? '>99.9%' : `${share.toFixed(1)}%`;
}

// Packages crowd out what differs, so a long one is left to the tooltip.
function briefly(name) {
  const brief = name.replace(/(?<![\w.$])(?:[a-z]\w*\.){2,}(?=[A-Z])/g, '').replace(/L(?:[a-z]\w*\/)+/g, 'L');
  return brief === name ? name : html('span', {title: name}, brief);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function pairs(flat) {
  return Array.from({length: flat.length / 2}, (_, i) => [flat[2 * i], flat[2 * i + 1]]);
}
const countedParts = (flat) => pairs(flat).map(([label, count]) => ({label: text(label), count}));
const totalOf = (parts) => parts.reduce((sum, part) => sum + part.count, 0);

// ---- The data, with names ----

const methods = data.methods.map(
  ([holder, name, descriptor, traps, invocations, backedges, level, deopts, source, lines, code, records], index) => ({
    name: `${text(holder)}::${text(name)}`,
    descriptor: text(descriptor),
    traps: text(traps),
    index,
    bci: null,
    line: null,
    invocations,
    backedges,
    level,
    deopts,
    source,
    lines,
    code,
    records,
    findings: [],
  }),
);

function places(rows, rest) {
  return rows.map((row) => ({name: text(row[0]), index: row[1], bci: row[2], line: row[3], ...rest(row.slice(4))}));
}

const findings = places(data.findings, ([kind, severity, advice, message]) => ({
  kind: text(kind),
  severity: text(severity),
  advice: text(advice),
  message,
}));
for (const finding of findings) methods[finding.index]?.findings.push(finding);

// ---- Pieces ----

const addressOf = (tab, place) => `#${tab}/${place.index}/${place.bci ?? ''}`;

function placeLink(tab, place) {
  const label = briefly(place.line === null ? place.name : `${place.name}, line ${place.line}`);
  return place.index === null ? label : html('a', {href: addressOf(tab, place)}, label);
}

function shareBar(parts) {
  const total = totalOf(parts);
  const colour = (part, i) => `background: var(--${FIXED_COLOURS.get(part.label) ?? `part${i % PART_COLOURS}`})`;
  const segments = parts.map((part, i) =>
    html('span', {
      style: `${colour(part, i)}; flex: ${(100 * part.count) / total}`,
      title: `${part.label}: ${grouped(part.count)}`,
    }),
  );
  const smallest = parts.map((part) => part.count).sort((a, b) => b - a)[LEGEND_PARTS - 1] ?? 0;
  const legend = parts
    .map((part, i) => ({part, i}))
    .filter(({part}) => part.count >= smallest)
    .slice(0, LEGEND_PARTS)
    .map(({part, i}) =>
      html('span', {}, html('i', {style: colour(part, i)}), briefly(part.label), ` ${percent(part.count, total)}`),
    );
  const more = parts.length > legend.length ? `and ${parts.length - legend.length} more, ` : '';
  return [
    html('div', {class: 'bar'}, segments),
    html('div', {class: 'legend'}, legend, html('span', {class: 'faint'}, `${more}of ${grouped(total)}`)),
  ];
}

// A column has a title, a `value` to sort by, and perhaps a `cell` to show in its place.
const numberColumn = (title, value, format = grouped) => ({
  title,
  value,
  number: true,
  cell: (row) => format(value(row)),
});
const placeColumn = (tab) => ({title: 'Method', value: (row) => row.name, cell: (row) => placeLink(tab, row)});

function searchableTable(rows, columns, searchText) {
  const search = html('input', {type: 'search', placeholder: 'Search', 'aria-label': 'Search'});
  const tally = html('span', {class: 'faint tally'});
  const body = html('tbody', {class: 'rows'});
  const more = html('button', {class: 'more'}, 'Show more');
  const classOf = (column) => ({class: column.number ? 'number' : 'name'});
  let matches = rows;

  function drawMore() {
    for (const row of matches.slice(body.rows.length, body.rows.length + PAGE_ROWS))
      body.append(
        html(
          'tr',
          {},
          columns.map((column) => html('td', classOf(column), (column.cell ?? column.value)(row))),
        ),
      );
    more.hidden = body.rows.length === matches.length;
  }
  function draw() {
    const words = search.value.toLowerCase().split(' ').filter(Boolean);
    matches = rows.filter((row) => words.every((word) => searchText(row).toLowerCase().includes(word)));
    tally.textContent = `${grouped(matches.length)} of ${grouped(rows.length)}`;
    body.replaceChildren();
    drawMore();
  }
  function sortBy(column, head) {
    const order = head.getAttribute('aria-sort');
    const descending = order ? order === 'ascending' : column.number;
    for (const each of heads) each.removeAttribute('aria-sort');
    head.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    const key = (row) => column.value(row) ?? -1;
    rows = [...rows].sort((a, b) => (descending ? -1 : 1) * ((key(a) > key(b)) - (key(a) < key(b))));
    draw();
  }
  const heads = columns
    .filter((column) => column.title)
    .map((column) => {
      const head = html('th', classOf(column), html('button', {}, column.title));
      head.addEventListener('click', () => sortBy(column, head));
      return head;
    });
  search.addEventListener('input', draw);
  more.addEventListener('click', drawMore);
  draw();
  return [
    html('div', {class: 'search'}, search, tally),
    html('table', {}, html('thead', {}, html('tr', {}, heads)), body),
    more,
  ];
}

// ---- The lists ----

function findingCard(finding, heading) {
  return html(
    'div',
    {class: 'finding'},
    html('span', {class: `kind ${finding.severity}`, title: `${finding.severity} severity`}, finding.kind),
    heading,
    html('p', {}, finding.message),
    html('p', {class: 'faint'}, finding.advice),
  );
}

function findingsList() {
  if (findings.length === 0) return [html('p', {}, 'No findings.')];
  return searchableTable(
    findings,
    [{cell: (finding) => findingCard(finding, placeLink('findings', finding))}],
    (finding) => `${finding.kind} ${finding.severity} ${finding.name} ${finding.message}`,
  );
}

function methodsList() {
  return searchableTable(
    methods,
    [
      placeColumn('methods'),
      numberColumn('Invocations', (method) => method.invocations),
      numberColumn('Backedges', (method) => method.backedges),
      numberColumn('Level', (method) => method.level),
      numberColumn('Deopts', (method) => method.deopts),
      numberColumn('Findings', (method) => method.findings.length),
    ],
    (method) => method.name + method.descriptor,
  );
}

function timelineChart(events) {
  const [width, left, laneHeight, ticks] = [640, 56, 24, 5];
  const lanes = [...new Set(events.map((event) => event.lane))].sort().reverse();
  const end = events.reduce((last, event) => Math.max(last, event.start + event.duration), 1);
  const x = (ns) => left + (ns / end) * (width - left - 4);
  const bottom = lanes.length * laneHeight;
  const chart = svg('svg', {viewBox: `0 0 ${width} ${bottom + 18}`, role: 'img', 'aria-label': 'Events over time'});
  for (let tick = 0; tick <= ticks; ++tick) {
    const time = (end * tick) / ticks;
    chart.append(
      svg('line', {class: 'axis', x1: x(time), x2: x(time), y1: 0, y2: bottom}),
      svg(
        'text',
        {class: 'faint', x: x(time), y: bottom + 14, 'text-anchor': tick === ticks ? 'end' : 'middle'},
        `${(time / 1e6).toFixed(1)} ms`,
      ),
    );
  }
  lanes.forEach((lane, row) => {
    const group = svg('g', {class: lane.split(' ')[0]}, svg('text', {x: 0, y: row * laneHeight + 16}, lane));
    let drawnTo = 0; // a mark that would be hidden is left to the table
    for (const event of events) {
      const right = Math.max(x(event.start + event.duration), x(event.start) + 2);
      if (event.lane !== lane || right < drawnTo + 1) continue;
      drawnTo = right;
      const mark = svg(
        'rect',
        {x: x(event.start), y: row * laneHeight + 4, width: right - x(event.start), height: 16},
        svg('title', {}, `${event.name}: ${event.detail}`),
      );
      group.append(event.index === null ? mark : svg('a', {href: addressOf('timeline', event)}, mark));
    }
    chart.append(group);
  });
  return chart;
}

function timelineList() {
  const events = places(data.timeline, ([start, duration, lane, detail]) => ({
    start,
    duration,
    lane: text(lane),
    detail: text(detail),
  }));
  events.sort((a, b) => a.start - b.start);
  const dropped = data.droppedEvents
    ? [html('p', {}, `The log was full, and lacks ${grouped(data.droppedEvents)} later events.`)]
    : [];
  return [
    timelineChart(events),
    ...dropped,
    ...searchableTable(
      events,
      [
        numberColumn('At, ms', (event) => event.start, milliseconds),
        numberColumn('Took, ms', (event) => event.duration, milliseconds),
        {title: 'Event', value: (event) => event.lane.replace(' ', '\u00a0')},
        placeColumn('timeline'),
        {title: 'Detail', value: (event) => event.detail},
      ],
      (event) => `${event.lane} ${event.name} ${event.detail}`,
    ),
  ];
}

function allocationsList() {
  const sites = places(data.allocations, ([type, count, bytes]) => ({type: text(type), count, bytes}));
  const share = (count) => [
    percent(count, data.allocatedObjects),
    html(
      'div',
      {class: 'bar'},
      html('span', {style: `background: var(--part0); width: ${(100 * count) / data.allocatedObjects}%`}),
    ),
  ];
  return searchableTable(
    sites,
    [
      placeColumn('allocations'),
      {title: 'Type', value: (site) => site.type, cell: (site) => briefly(site.type)},
      numberColumn('Objects', (site) => site.count),
      numberColumn('Bytes', (site) => site.bytes),
      numberColumn('Share', (site) => site.count, share),
    ],
    (site) => `${site.name} ${site.type}`,
  );
}

function specializationsList() {
  const kinds = data.specializationKinds.map(([name, ...counts]) =>
    html(
      'div',
      {class: 'finding'},
      html('b', {}, text(name)),
      shareBar(countedParts(counts).filter((part) => part.count > 0)),
    ),
  );
  const nodes = places(data.specializations, ([target, ...counts]) => {
    const parts = countedParts(counts);
    return {target: text(target), parts, total: totalOf(parts)};
  });
  nodes.sort((a, b) => b.total - a.total);
  return [
    ...kinds,
    ...searchableTable(
      nodes,
      [
        placeColumn('specializations'),
        {
          title: 'Classes seen',
          value: (node) => node.parts.length,
          cell: (node) => [briefly(node.target), ...shareBar(node.parts)],
        },
        numberColumn('Executions', (node) => node.total),
      ],
      (node) => `${node.name} ${node.target} ${node.parts.map((part) => part.label).join(' ')}`,
    ),
  ];
}

// ---- One method ----

function profileCell(records) {
  return records.flatMap(([, marks, ...counts]) => {
    const parts = countedParts(counts);
    const isPlain = parts.length === 1 && parts[0].label === 'count';
    const shares = isPlain ? [html('div', {}, grouped(parts[0].count))] : parts.length > 0 ? shareBar(parts) : [];
    return text(marks)
      ? [...shares, html('div', {class: 'marks'}, briefly(text(marks)))]
      : shares.length > 0
        ? shares
        : ['0'];
  });
}

function listing(method, chosenBci) {
  const instructions = new Map();
  let next = 0;
  for (const [length, instruction] of pairs(method.code)) {
    instructions.set(next, text(instruction));
    next += length;
  }
  const records = new Map();
  for (const record of method.records) records.set(record[0], [...(records.get(record[0]) ?? []), record]);
  const lines = new Map(pairs(method.lines));

  const body = html('tbody');
  for (const bci of [...new Set([...instructions.keys(), ...records.keys()])].sort((a, b) => a - b)) {
    if (lines.has(bci)) {
      const source = data.sources[method.source]?.[lines.get(bci) - 1]?.trim();
      body.append(
        html(
          'tr',
          {class: 'source'},
          html('td', {class: 'number'}, source ? `${lines.get(bci)}` : ''),
          html('td', {colspan: 2}, source || `line ${lines.get(bci)}`),
        ),
      );
    }
    body.append(
      html(
        'tr',
        bci === chosenBci ? {class: 'chosen'} : {},
        html('td', {class: 'number faint'}, `${bci}`),
        html('td', {}, briefly(instructions.get(bci) ?? '')),
        html('td', {}, profileCell(records.get(bci) ?? [])),
      ),
    );
  }
  return html('table', {class: 'listing'}, html('colgroup', {}, html('col'), html('col'), html('col')), body);
}

function showMethod(method, bci) {
  const detail = byId('detail');
  if (!method) return detail.replaceChildren();
  const facts = [
    `${grouped(method.invocations)} invocations`,
    `${grouped(method.backedges)} backedges`,
    `level ${grouped(method.level)}${method.level === 4 ? ', where counts stop' : ''}`,
  ];
  if (method.traps) facts.push(`traps: ${method.traps}`);
  const worstOfKind = (finding) => method.findings.find((each) => each.kind === finding.kind) === finding;
  const links = method.findings
    .filter(worstOfKind)
    .map((finding) =>
      html(
        'a',
        {class: `kind ${finding.severity}`, href: addressOf(shownTab, finding), title: finding.message},
        `${finding.kind} `,
      ),
    );
  const heading = html(
    'div',
    {class: 'heading'},
    html('h2', {}, method.name, html('span', {class: 'faint'}, briefly(method.descriptor))),
    html('div', {class: 'faint'}, facts.join(' \u00b7 ')),
    html('div', {}, links),
  );
  detail.replaceChildren(heading, listing(method, bci));
  detail.scrollTop = 0;
  const chosen = detail.querySelector('.chosen');
  if (chosen && chosen.getBoundingClientRect().bottom > detail.getBoundingClientRect().bottom)
    chosen.scrollIntoView({block: 'center'});
}

// ---- Navigation: #tab/method/bci ----

const tabs = new Map(
  [
    ['findings', findingsList],
    ['methods', methodsList],
    ['timeline', timelineList],
    ['allocations', allocationsList],
    ['specializations', specializationsList],
  ].filter(([name]) => data[name]),
);
const drawnLists = new Map(); // kept, so that a tab remembers its search and order
let shownTab = null;

function showTab(name) {
  if (name === shownTab) return;
  shownTab = name;
  if (!drawnLists.has(name)) drawnLists.set(name, tabs.get(name)());
  byId('list').replaceChildren(...drawnLists.get(name));
  byId('tabs').replaceChildren(
    ...[...tabs.keys()].map((each) =>
      html(
        'a',
        {href: `#${each}`, ...(each === name && {'aria-current': 'page'})},
        `${each[0].toUpperCase()}${each.slice(1)} ${grouped(data[each].length)}`,
      ),
    ),
  );
}

function navigate() {
  const [tab, index, bci] = location.hash.slice(1).split('/');
  showTab([tab, data.firstTab, 'methods'].find((name) => tabs.has(name)));
  if (index) return showMethod(methods[Number(index)], bci ? Number(bci) : null);
  const first = (shownTab === 'findings' && findings[0]) || methods[0];
  if (first && !byId('detail').hasChildNodes()) showMethod(methods[first.index], first.bci);
}

document.title = `${data.title} \u00b7 mda`;
byId('title').textContent = data.title;
byId('vm').textContent = data.vm;
byId('notes').textContent = data.notes;
window.addEventListener('hashchange', navigate);
navigate();
