// The Time tab: a flame graph, and totals by method, class and package.

const FRAME_HEIGHT = 18;
const NARROWEST_FRAME = 0.002; // of the graph; zooming in shows the narrower ones
const kindLabel = (kind) => (kind === 'vm' ? 'VM' : kind.replace('_', ' '));

// Calls from one method to another are one frame, whatever their bci and level.
const flameRoot = once(() => {
  const frame = (caller, what) => ({caller, what, total: 0, inlined: 0, kinds: new Map(), callees: new Map()});
  const root = frame(null, {name: 'all'});
  root.total = data.time.samples;
  for (const node of sampleNodes()) {
    const caller = node.caller?.frame ?? root;
    if (!caller.callees.has(node.what)) caller.callees.set(node.what, frame(caller, node.what));
    node.frame = caller.callees.get(node.what);
    node.frame.total += node.total;
    node.frame.inlined += node.inlined ? node.total : 0;
    node.frame.kinds.set(node.kind, (node.frame.kinds.get(node.kind) ?? 0) + node.total);
  }
  return root;
});

const flame = {graph: null, zoom: null, isMatch: null, frames: new WeakMap()};
const nameOf = (what) => (what.method ? labelOf(what.method) : what.name);
const calleesOf = (frame) => [...frame.callees.values()].sort((a, b) => b.total - a.total);

function frameBox(frame, depth, left, width) {
  const kinds = [...frame.kinds].sort((a, b) => b[1] - a[1]);
  const facts = kinds.map(([kind, samples]) => `${kindLabel(kind)} ${percent(samples, frame.total)}`);
  if (frame.inlined > 0) facts.push(`inlined ${percent(frame.inlined, frame.total)}`);
  const classes = [`frame is-${kinds[0]?.[0] ?? 'unknown'}`];
  if (2 * frame.inlined > frame.total) classes.push('inlined');
  if (flame.isMatch) classes.push(flame.isMatch(frame.what.name) ? 'match' : 'no-match');
  const box = html(
    'a',
    {
      class: classes.join(' '),
      href: addressOf('time', frame.what.method),
      tabindex: frame === flame.zoom ? 0 : -1,
      title: `${nameOf(frame.what)}\n${cpuShare(frame.total)}, ${grouped(frame.total)} samples\n${facts.join(', ')}`,
      style: `top: ${depth * FRAME_HEIGHT}px; left: ${100 * left}%; width: ${100 * width}%`,
    },
    width > 0.02 && withoutPackages(nameOf(frame.what)),
  );
  flame.frames.set(box, frame);
  return (frame.box = box);
}

function drawFlame(zoom) {
  flame.zoom = zoom;
  const path = [];
  for (let frame = zoom.caller; frame; frame = frame.caller) path.push(frame);
  const boxes = path.reverse().map((frame, depth) => frameBox(frame, depth, 0, 1));
  for (const box of boxes) box.classList.add('outer');
  let rows = 0;
  for (const waiting = [[zoom, path.length, 0]]; waiting.length > 0; ) {
    let [frame, depth, before] = waiting.pop();
    boxes.push(frameBox(frame, depth, before / zoom.total, frame.total / zoom.total));
    rows = Math.max(rows, depth + 1);
    for (const callee of calleesOf(frame)) {
      if (callee.total > NARROWEST_FRAME * zoom.total) waiting.push([callee, depth + 1, before]);
      before += callee.total;
    }
  }
  flame.graph.replaceChildren(html('div', {style: `height: ${rows * FRAME_HEIGHT}px`}, boxes));
  flame.graph.scrollTop = Math.max(0, path.length - 3) * FRAME_HEIGHT;
}

function moveInFlame(event) {
  const frame = flame.frames.get(event.target);
  if (!frame || event.altKey) return;
  const row = frame.caller ? calleesOf(frame.caller) : [];
  const next = {
    ArrowUp: frame.caller,
    ArrowDown: calleesOf(frame).find((callee) => callee.box?.isConnected),
    ArrowLeft: row[row.indexOf(frame) - 1],
    ArrowRight: row[row.indexOf(frame) + 1],
  }[event.key];
  if (!next?.box?.isConnected) return;
  event.preventDefault();
  next.box.focus();
}

// A group's total counts a stack once, however often the group is in it. Dispatch is the time of the call's method.
function totalsBy(groupOf) {
  const groups = new Map();
  const waiting = calleesOf(flameRoot());
  while (waiting.length > 0) {
    const next = waiting.pop();
    if (next.leaves) {
      --next.leaves.depth;
      continue;
    }
    const what = next.kinds.has('dispatch') && next.caller.caller ? next.caller.what : next.what;
    const key = groupOf(what);
    if (!groups.has(key)) groups.set(key, {...(key === what ? what : {name: key}), self: 0, total: 0, depth: 0});
    const group = groups.get(key);
    if (group.depth++ === 0) group.total += next.total;
    group.self += next.total;
    waiting.push({leaves: group});
    for (const callee of next.callees.values()) {
      group.self -= callee.total;
      waiting.push(callee);
    }
  }
  return [...groups.values()].sort((a, b) => b.self - a.self || b.total - a.total);
}

function timeList() {
  const kindOf = new Map(sampleNodes().map((node) => [node.what, node.kind]));
  const isJava = (what) => what.method || /^(level|interpreter|java)/.test(kindOf.get(what));
  const classOf = (what) => (isJava(what) ? what.name.slice(0, what.name.lastIndexOf('::')) : `[${kindOf.get(what)}]`);
  const packageOf = (what) => (isJava(what) ? classOf(what).replace(/\.?[^.]*$/, '') || '(no package)' : classOf(what));

  flame.graph = html('div', {class: 'flame', role: 'group', 'aria-label': 'Flame graph; the arrow keys move in it'});
  flame.graph.addEventListener('keydown', moveInFlame);
  drawFlame(flameRoot());
  const highlight = (isMatch) => {
    flame.isMatch = isMatch;
    drawFlame(flame.zoom);
  };

  const totals = html('div', {class: 'totals'});
  const choices = Object.entries({Method: (what) => what, Class: classOf, Package: packageOf}).map(([title, groupOf]) => {
    const choose = () => {
      for (const each of choices) each.setAttribute('aria-pressed', each.textContent === title);
      const columns = [
        placeColumn(title),
        numberColumn('Self', (group) => group.self, cpuShare),
        numberColumn('Total', (group) => group.total, cpuShare),
      ];
      totals.replaceChildren(...searchableTable(totalsBy(groupOf), columns, (group) => group.name, highlight));
      if (flame.isMatch) highlight(null);
    };
    return button(title, choose);
  });
  choices[0].click();

  const key = ({label, count}) =>
    html('span', {}, html('i', {class: `is-${label}`}), `${kindLabel(label)} ${cpuShare(count)}`);
  const hint = 'Choose a frame to zoom in and open its method. Inlined frames are in italics.';
  return [
    html('div', {class: 'legend'}, countedParts(data.time.shares).map(key), `of ${grouped(data.time.samples)} samples`),
    flame.graph,
    html('p', {class: 'faint'}, [hint, ...data.time.caveats].join(' ')),
    html('div', {class: 'choices'}, 'Totals by', choices),
    totals,
  ];
}
