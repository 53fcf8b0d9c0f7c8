// The tabs that are lists: findings, methods, and each kind of event.

const milliseconds = (ns) => (ns === null ? '' : (ns / 1e6).toFixed(2));

function findingsList() {
  const leftOut = data.leftOut && html('p', {class: 'faint'}, data.leftOut);
  if (findings.length === 0) return [html('p', {}, 'No findings.'), leftOut];
  const table = searchableTable(
    findings,
    [{cell: (finding) => findingCard(finding, placeLink(finding))}],
    (finding) => `${finding.kind} ${finding.severity} ${finding.name} ${finding.message}`,
  );
  return [table, leftOut];
}

function methodsList() {
  const times = [
    numberColumn('Self', (method) => method.self, cpuShare),
    numberColumn('Total', (method) => method.total, cpuShare),
  ];
  return searchableTable(
    data.time ? [...methods].sort((a, b) => b.self - a.self || b.total - a.total) : methods,
    [
      {title: 'Method', value: (method) => method.name, cell: (method) => placeLink({method})},
      ...(data.time ? times : []),
      numberColumn('Invocations', (method) => method.invocations),
      numberColumn('Backedges', (method) => method.backedges),
      numberColumn('Level', (method) => method.level),
      numberColumn('Deopts', (method) => method.deopts),
      numberColumn('Findings', (method) => method.findings.length),
    ],
    (method) => `${method.name}${method.descriptor} ${method.name}${parametersOf(method.descriptor)}`,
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
      group.append(event.method ? svg('a', {href: addressOf('timeline', event.method, event.bci), tabindex: -1}, mark) : mark);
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
        placeColumn(),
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
      placeColumn(),
      {title: 'Type', value: (site) => site.type, cell: (site) => briefly(site.type)},
      numberColumn('Objects', (site) => site.count),
      numberColumn('Bytes', (site) => site.bytes),
      numberColumn('Share', (site) => site.count, share),
    ],
    (site) => `${site.name} ${site.type}`,
  );
}

// A call's specializations say which row of its cache an execution used. The call as a whole is the last that it needed.
const CACHE_ROWS = new Map([
  ['monomorphic', 'first class seen'],
  ['bimorphic', 'second class seen'],
  ['megamorphic', 'later classes'],
]);
const CACHE_EXPLANATION =
  'A call keeps a row for each of the first two receiver classes that it sees. With one class it is monomorphic, with ' +
  'two bimorphic, and with more megamorphic. A direct call needs no row.';

function specializationsList() {
  const kinds = data.specializationKinds.map(([name, ...counts]) => {
    const parts = countedParts(counts).filter((part) => part.count > 0);
    const explanation = parts.some((part) => CACHE_ROWS.has(part.label)) && html('p', {class: 'faint'}, CACHE_EXPLANATION);
    const bar = shareBar(parts.map(({label, count}) => ({label: CACHE_ROWS.get(label) ?? label, count})));
    return html('div', {class: 'finding'}, html('b', {}, text(name)), explanation, bar);
  });
  const nodes = places(data.specializations, ([target, ...counts]) => {
    const executions = chunks(counts, 3).map(([way, types, count]) => ({way: text(way), types: text(types), count}));
    const state = [...CACHE_ROWS.keys()].findLast((name) => executions.some(({way}) => way === name));
    const parts = executions.map(({way, types, count}) => ({label: state ? types : `${way} (${types})`, count}));
    return {target: text(target), state: state ?? '', parts, total: totalOf(parts)};
  });
  nodes.sort((a, b) => b.total - a.total);
  const seen = (node) => [briefly(node.target), node.state && `: ${node.state}`, shareBar(node.parts)];
  const table = searchableTable(
    nodes,
    [
      placeColumn(),
      {title: 'Classes seen', value: (node) => node.parts.length, cell: seen},
      numberColumn('Executions', (node) => node.total),
    ],
    (node) => `${node.name} ${node.target} ${node.state} ${node.parts.map((part) => part.label).join(' ')}`,
  );
  return [kinds, table];
}
