// What every part of the page is made of. Text from a profile only ever becomes text nodes.

const PAGE_ROWS = 40; // rows are drawn this many at a time, so a large profile opens as quickly as a small one
const PART_COLOURS = 8;

const grouped = (count) => (count === null ? '?' : String(count).replace(/\B(?=(\d{3})+$)/g, ','));

function percent(part, whole) {
  const share = whole === 0 ? 0 : (100 * part) / whole;
  if (part > 0 && share < 0.05) return '<0.1%';
  return part < whole && share >= 99.95 ? '>99.9%' : `${share.toFixed(1)}%`;
}
const cpuShare = (samples) => (samples ? percent(samples, data.time.samples) : '');

// An attribute that is false or absent is left out, and so is such a child.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (value !== false && value !== undefined) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function button(label, action, attributes = {}) {
  const node = html('button', attributes, label);
  node.addEventListener('click', action);
  return node;
}

// Its contents are made when it is first opened.
function section(title, contents, isOpen = false) {
  const node = html('details', {open: isOpen && ''}, html('summary', {}, title));
  const draw = once(() => fill(node, {}, [contents()]));
  node.firstChild.addEventListener('click', draw);
  if (isOpen) draw();
  return node;
}

// A line may break between the parts of a name.
const breakable = (name) =>
  name.split(/(?<=::|[./,;])|(?=[$(])/).flatMap((part, i) => (i === 0 ? [part] : [html('wbr'), part]));

// Packages crowd out what differs, so a long one is left to the tooltip.
const withoutPackages = (name) =>
  name.replace(/(?<![\w.$])(?:[a-z]\w*\.){2,}(?=[A-Z])/g, '').replace(/L(?:[a-z]\w*\/)+/g, 'L');

function briefly(name) {
  const brief = withoutPackages(name);
  return html('span', {title: brief !== name && name}, breakable(brief));
}

// The tab is filled in when the link is followed, so that it stays the one that is shown.
function addressOf(tab, method, bci = null) {
  if (!method) return `#${tab}`;
  const key = encodeURI(method.key).replace(/[#@]/g, encodeURIComponent);
  return `#${tab}/${key}${bci === null ? '' : `@${bci}`}`;
}

function placeLink({name, method, bci = null, line = null}) {
  const label = briefly((method ? labelOf(method) : name) + (line === null ? '' : `, line ${line}`));
  return method ? html('a', {href: addressOf(shownTab, method, bci)}, label) : label;
}

// The largest parts each have a colour of their own, and the rest are drawn as one.
function shareBar(parts, about = '') {
  const total = totalOf(parts);
  const largest = new Set([...parts].sort((a, b) => b.count - a.count).slice(0, PART_COLOURS));
  const rest = parts.filter((part) => !largest.has(part));
  const drawn = (rest.length > 0 ? [...largest] : parts).map((part, i) => ({
    ...part,
    colour: part.isRemainder ? 'other' : part.label === 'not taken' ? 'part1' : `part${i}`,
  }));
  if (rest.length > 0) drawn.push({label: `${rest.length} more`, count: totalOf(rest), colour: 'rest'});
  const paint = (part) => `background: var(--${part.colour})`;
  const segment = (part) =>
    html('span', {style: `${paint(part)}; flex: ${(100 * part.count) / total}`, title: `${part.label}: ${grouped(part.count)}`});
  const entry = (part) =>
    html('span', {}, html('i', {style: paint(part)}), briefly(part.label), ` ${percent(part.count, total)}`);
  return [
    html('div', {class: 'bar'}, drawn.map(segment)),
    html('div', {class: 'legend'}, drawn.map(entry), html('span', {class: 'faint'}, `of ${about}${grouped(total)}`)),
  ];
}

function findingCard(finding, heading) {
  return html(
    'div',
    {class: 'finding'},
    html('span', {class: `severity ${finding.severity}`}, finding.severity),
    ' ',
    html('span', {class: 'kind'}, finding.kind),
    ' ',
    heading,
    finding.cost && html('p', {class: 'cost'}, finding.cost),
    html('p', {}, finding.message),
    html('p', {class: 'faint'}, finding.advice),
  );
}

// ---- Tables ----

// Every word must be found. HashMap.get, HashMap::get and HashMap#get are alike, and * is any text.
function matcher(query) {
  const plain = (words) => words.toLowerCase().replace(/::|[#/]/g, '.');
  const words = plain(query).split(/\s+/).map((word) => word.split('*'));
  return (searched) => {
    const haystack = plain(searched);
    const after = (at, part) => {
      const found = at < 0 ? -1 : haystack.indexOf(part, at);
      return found < 0 ? -1 : found + part.length;
    };
    return words.every((parts) => parts.reduce(after, 0) >= 0);
  };
}

// A column has a title, a `value` to sort by, and perhaps a `cell` to show in its place.
const numberColumn = (title, value, format = grouped) => ({title, value, number: true, cell: (row) => format(value(row))});
const placeColumn = (title = 'Method') => ({title, value: (row) => row.name, cell: placeLink});

function searchableTable(rows, columns, searchText, onSearch = () => {}) {
  const search = html('input', {type: 'search', placeholder: 'Search, as in HashMap.get or *::hash*', 'aria-label': 'Search'});
  const tally = html('span', {class: 'faint tally', role: 'status'});
  const body = html('tbody', {class: 'rows'});
  const more = button('Show more', drawMore, {class: 'more'});
  const classOf = (column) => (column.number ? 'number' : 'name');
  let matches = rows;

  function drawMore() {
    const cell = (row, column) =>
      html('td', {class: classOf(column), 'data-title': column.title}, (column.cell ?? column.value)(row));
    for (const row of matches.slice(body.rows.length, body.rows.length + PAGE_ROWS))
      body.append(html('tr', {}, columns.map((column) => cell(row, column))));
    more.hidden = body.rows.length === matches.length;
  }
  function draw() {
    const isMatch = search.value.trim() && matcher(search.value);
    matches = isMatch ? rows.filter((row) => isMatch(searchText(row))) : rows;
    tally.textContent = `${grouped(matches.length)} of ${grouped(rows.length)}`;
    body.replaceChildren();
    drawMore();
    return isMatch;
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
      const head = html('th', {class: classOf(column)}, button(column.title, () => sortBy(column, head)));
      return head;
    });
  search.addEventListener('input', () => onSearch(draw()));
  draw();
  return [
    html('div', {class: 'search'}, search, tally),
    html('table', {class: 'list'}, html('thead', {}, html('tr', {}, heads)), body),
    more,
  ];
}
