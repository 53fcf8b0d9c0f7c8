// Appended to a report by page_test.cpp: uses the page as a reader would, and tells frames.html what it saw.
(async () => {
  const seen = {};
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((node) => node.textContent).join('|');
  const withText = (selector, text) => all(selector).find((node) => node.textContent.startsWith(text));
  const box = (node) => node.getBoundingClientRect();
  const widthIn = (node, outer) => Math.round((100 * box(node).width) / box(outer).width);
  const press = (node) => {
    node.click();
    seen.foreignElements = (seen.foreignElements ?? 0) + all('img, #list script, #detail script, #detail b').length;
  };
  const openTab = (name) => press(one(`nav a[data-tab=${name}]`));
  const travel = (go) =>
    new Promise((arrived) => {
      addEventListener('popstate', arrived, {once: true});
      go();
    });
  const back = () => travel(() => history.back());
  const type = (address) => travel(() => (location.hash = address));
  const search = (words) => {
    one('input').value = words;
    one('input').dispatchEvent(new Event('input'));
    return one('.tally').textContent;
  };
  const rowAt = (bci) => all('.listing .number a').find((link) => link.textContent === `${bci}`).closest('tr');

  function readFinding() {
    seen.tabs = texts('nav a');
    seen.health = texts('#health').toLowerCase();
    seen.firstFinding = texts('.rows tr:first-child .finding');
    press(one('.finding a'));
    seen.address = location.hash;
    seen.focusIsOnChosenRow = document.activeElement === one('.chosen');
    seen.chosenRow = texts('.chosen');
    seen.barWidths = all('.chosen .bar span').map((part) => widthIn(part, one('.chosen .bar')));
    seen.sourceLine = all('.source')[2].textContent;
    seen.ownFindings = texts('#detail details .finding');
    seen.callers = texts('.callers li');
    press(withText('summary', 'Compiled at level 4'));
    seen.tree = texts('.tree');
  }

  async function moveAbout() {
    openTab('methods');
    seen.addressAfterTab = location.hash;
    press(rowAt(33).querySelector('a'));
    seen.addressOfRow = location.hash;
    press(one('.more'));
    seen.rowsAfterMore = all('.rows tr').length;
    seen.hottest = one('.rows a').textContent;

    one('#list').scrollTop = 500;
    one('#detail').scrollTop = 40;
    const places = () => [one('#list').scrollTop, one('#detail').scrollTop, location.hash];
    seen.placesBefore = places();
    openTab('findings');
    seen.otherTabsTop = one('#list').scrollTop;
    await type('#timeline/pkg.Gone::run');
    seen.missing = texts('#detail');
    await back();
    await back();
    seen.placesAfterBack = places();
  }

  async function findMethods() {
    press(withText('th button', 'Invocations'));
    seen.busiest = one('.rows a').textContent;
    search('script');
    press(one('.rows a'));
    await type(location.hash.replace('#methods', '#findings')); // its address leads to it again
    seen.hostile = texts('#detail h2');
    openTab('methods');
    seen.searchTallies = ['WORK copy499', 'Foo.work', '*::idle', 'pkg/Foo#idle(int'].map(search);
    search('idle');
    seen.overloads = texts('.rows a');

    search('Large');
    const start = performance.now();
    press(one('.rows a'));
    box(one('.listing'));
    seen.largeMs = performance.now() - start;
    seen.largeRows = all('.listing tr').length;
    seen.switchRow = rowAt(1).textContent;
    const parts = [...rowAt(1).querySelectorAll('.bar span')];
    seen.switchColours = new Set(parts.map((part) => getComputedStyle(part).backgroundColor)).size;
    seen.castRow = rowAt(57).textContent;
    one('.listing button').click();
    seen.largeRowsUnfolded = all('.listing tr').length;
    press(rowAt(14000).querySelectorAll('a')[1]);
    seen.afterCall = texts('#detail h2');
  }

  async function readTime() {
    openTab('time');
    const frame = (name) => all('.frame').findLast((node) => node.title.startsWith(name) && box(node).width > 60);
    const width = (name) => widthIn(frame(name), one('.flame div'));
    seen.frameWidths = {'[collector]': width('[collector]'), 'lib.A::area': width('lib.A::area')};
    seen.frameWidths['pkg.Foo::work'] = widthIn(withText('.frame', 'pkg.Foo::work'), one('.flame div'));
    const colourOf = (name) => getComputedStyle(frame(name)).backgroundColor;
    seen.frameColours = new Set(['pkg.Main', 'lib.A', 'pkg.Foo::idle', 'java.lang', '[dispatch]'].map(colourOf)).size;
    press(frame('pkg.Foo::idle'));
    seen.zoomedWidth = width('java.lang.String');
    seen.afterFrame = texts('#detail h2');
    await back();
    seen.widthAfterBack = width('java.lang.String');
    for (const group of ['Class', 'Package']) {
      press(withText('.choices button', group));
      seen[`by${group}`] = texts('.rows tr');
    }
  }

  function readEvents() {
    openTab('timeline');
    seen.lanes = texts('svg g > text');
    for (const tab of ['allocations', 'specializations']) {
      openTab(tab);
      seen[tab] = texts('.rows');
    }
    seen.title = document.title;
    seen.requests = performance.getEntriesByType('resource').length;
  }

  function useOnPhone() {
    const overflow = () => Math.max(...all('html, section').map((node) => node.scrollWidth - node.clientWidth));
    openTab('methods');
    seen.narrowNameLines = new Set([...one('.rows a').getClientRects()].map((line) => line.top)).size;
    seen.narrowOverflow = overflow();
    openTab('findings');
    press(one('.finding a'));
    seen.narrowOverflow += overflow();
    const {left, top} = box(one('.chosen'));
    seen.narrowChosenIsVisible = one('.chosen').contains(document.elementFromPoint(left + 60, top + 5));
  }

  try {
    if (innerWidth < 500) {
      useOnPhone();
    } else {
      box(document.body);
      seen.openedMs = performance.now();
      await new Promise((loaded) => addEventListener('load', () => setTimeout(loaded))); // only then is there a history
      for (const step of [readFinding, moveAbout, findMethods, readTime, readEvents]) await step();
    }
  } catch (error) {
    seen.error = `${error} ${error.stack}`;
  }
  parent.postMessage(seen, '*');
})();
