// The address, #tab/pkg.Class::name(I)I@bci, names what is shown. Each step of the history keeps its place.

const KEPT_VISITS = 50;
const isNarrow = matchMedia('(max-width: 900px)'); // as in page.css: the list or the method is shown, not both
const [listPane, detailPane] = [byId('list'), byId('detail')];

const tabs = new Map(
  Object.entries({
    findings: findingsList,
    time: timeList,
    methods: methodsList,
    timeline: timelineList,
    allocations: allocationsList,
    specializations: specializationsList,
  })
    .filter(([name]) => data[name])
    .map(([name, list]) => [name, {draw: once(() => html('div', {}, list())), top: 0}]),
);
const visits = new Map(); // by the number in history.state
let [shownTab, visit, visitsMade] = [null, {}, Date.now()]; // a reloaded page must not reuse a number

function readAddress(hash) {
  const [, tab, encoded = '', bci] = hash.match(/^#?([^/]*)(?:\/([^@]*)(?:@(\d+))?)?/);
  let key = encoded;
  try {
    key = decodeURIComponent(encoded);
  } catch {
    // It is then shown as it was typed.
  }
  return {
    tab: [tab, data.firstTab, 'methods'].find((name) => tabs.has(name)),
    key,
    method: methodsByKey.get(key) ?? methodWithSignature(key) ?? methodsByName.get(key)?.[0],
    bci: bci ? Number(bci) : null,
  };
}

function firstPlace(tab) {
  if (tab === 'findings' && findings[0]?.method) return {method: findings[0].method, bci: findings[0].bci};
  return {method: methods.reduce((best, method) => (method.self > best.self ? method : best), methods[0]), bci: null};
}

function keepPlace() {
  if (!shownTab) return;
  if (listPane.offsetParent) visit.listTop = tabs.get(shownTab).top = listPane.scrollTop;
  Object.assign(visit, {detailTop: detailPane.scrollTop, focus: document.activeElement});
}

function drawTabs({method, bci}) {
  const link = (name) => {
    const label = `${name[0].toUpperCase()}${name.slice(1)}${name === 'time' ? '' : ` ${grouped(data[name].length)}`}`;
    const href = addressOf(name, !isNarrow.matches && method, bci);
    return html('a', {href, 'data-tab': name, 'aria-current': name === shownTab && 'page'}, label);
  };
  byId('tabs').replaceChildren(...[...tabs.keys()].map(link));
}

function show(next) {
  visit = next;
  if (shownTab !== next.tab) listPane.replaceChildren(tabs.get((shownTab = next.tab)).draw());
  if (next.method) next.page ??= methodPage(next.method, next.bci);
  const missing = next.key && html('p', {}, `This report has no method ${next.key}.`);
  detailPane.replaceChildren(next.page ?? missing ?? '');
  Object.assign(document.body.dataset, {tab: shownTab, pane: next.method || next.key ? 'detail' : 'list'});
  if (shownTab === 'time' && flame.zoom !== (next.zoom ??= flame.zoom)) drawFlame(next.zoom);
  drawTabs(next);

  listPane.scrollTop = next.listTop ?? tabs.get(shownTab).top;
  detailPane.scrollTop = next.detailTop ?? 0;
  const chosen = detailPane.querySelector('.chosen');
  if (next.detailTop !== undefined || !chosen) return;
  const heading = detailPane.querySelector('.heading');
  const covered = getComputedStyle(heading).position === 'sticky' ? heading.offsetHeight : 0;
  const top = chosen.getBoundingClientRect().top - detailPane.getBoundingClientRect().top;
  const room = detailPane.clientHeight - covered;
  if (top > covered + room / 2) detailPane.scrollTop = top - covered - room / 3;
}

function begin(next, record) {
  visits.set(++visitsMade, next);
  visits.delete(visitsMade - KEPT_VISITS);
  const address = next.key && !next.method ? location.hash : addressOf(next.tab, next.method, next.bci);
  record.call(history, visitsMade, '', address);
  show(next);
}

function arrive() {
  keepPlace();
  const known = visits.get(history.state);
  if (known) {
    show(known);
    return known.focus?.focus({preventScroll: true});
  }
  const next = readAddress(location.hash);
  begin(next.key || isNarrow.matches ? next : {...next, ...firstPlace(next.tab)}, history.replaceState);
}

function follow(event) {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  keepPlace();
  const next = {...readAddress(link.getAttribute('href')), tab: link.dataset.tab ?? shownTab, zoom: flame.frames.get(link)};
  // On a narrow screen, a first tap on a frame zooms and a second opens its method.
  const onlyZooms = next.zoom && (isNarrow.matches ? next.zoom !== flame.zoom : !next.method);
  if (onlyZooms) Object.assign(next, {key: '', method: isNarrow.matches ? undefined : visit.method, bci: visit.bci});
  const isSamePlace = next.method === visit.method && next.bci === visit.bci;
  if (isSamePlace && (link.dataset.tab || onlyZooms)) Object.assign(next, {page: visit.page, detailTop: visit.detailTop});
  next.opener = listPane.contains(link) ? link : visit.opener;
  const rowTop = link.matches('.listing .number a') ? link.getBoundingClientRect().top : null;
  begin(next, history.pushState);

  const chosen = detailPane.querySelector('.chosen');
  if (rowTop !== null) detailPane.scrollTop += chosen.querySelector('a').getBoundingClientRect().top - rowTop;
  if (next.zoom) next.opener = next.zoom.box;
  const tabLink = link.dataset.tab && byId('tabs').querySelector('[aria-current]');
  (tabLink || (onlyZooms && next.opener) || chosen || detailPane.querySelector('h2'))?.focus({preventScroll: true});
}

function pressKey(event) {
  if (event.target.matches('input') || !['Escape', '/'].includes(event.key)) return;
  event.preventDefault();
  if (!listPane.offsetParent) byId('tabs').querySelector('[aria-current]').click();
  const wanted = event.key === 'Escape' && visit.opener?.isConnected ? visit.opener : listPane.querySelector('input');
  wanted?.focus();
}

document.title = `${data.title} \u00b7 mda`;
for (const id of ['title', 'vm', 'health', 'notes']) byId(id).textContent = data[id];
history.scrollRestoration = 'manual';
window.addEventListener('popstate', arrive);
document.addEventListener('click', follow);
document.addEventListener('keydown', pressKey);
isNarrow.addEventListener('change', () => drawTabs(visit));
arrive();
