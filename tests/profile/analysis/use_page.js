// Appended to a report by page_test.cpp: uses the page as a reader would, then replaces it with what it saw, as JSON.
(() => {
  const seen = {error: null, foreignElements: 0};
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) =>
    all(selector)
      .map((node) => node.textContent)
      .join('|');
  const follow = (link) => {
    link.click();
    window.dispatchEvent(new HashChangeEvent('hashchange')); // the browser's own comes after the page is dumped
    seen.foreignElements += all('img, #list script, #detail script, #detail b').length;
  };
  const openTab = (name) => follow(one(`nav a[href="#${name}"]`));

  try {
    document.body.getBoundingClientRect();
    seen.openedMs = performance.now();
    seen.tabs = texts('nav a');
    seen.firstFinding = one('.finding').textContent;
    follow(one('.finding a'));
    seen.chosenRow = one('.chosen').textContent;
    const barWidth = one('.chosen .bar').getBoundingClientRect().width;
    seen.barWidths = all('.chosen .bar span').map((part) =>
      Math.round((100 * part.getBoundingClientRect().width) / barWidth),
    );
    seen.sourceLine = all('.source')[2].textContent;

    openTab('methods');
    one('.more').click();
    seen.rowsAfterMore = all('.rows tr').length;
    all('th button')[1].click();
    seen.busiest = one('.rows a').textContent;
    all('th button')[1].click();
    follow(one('.rows a'));
    seen.idlest = one('#detail h2').textContent;
    one('input').value = 'WORK copy499';
    one('input').dispatchEvent(new Event('input'));
    seen.searchTally = one('.tally').textContent;

    openTab('timeline');
    seen.lanes = texts('svg g > text');
    for (const tab of ['allocations', 'specializations']) {
      openTab(tab);
      seen[tab] = one('.rows').textContent;
    }
    seen.title = document.title;
    seen.requests = performance.getEntriesByType('resource').length;
  } catch (error) {
    seen.error = error.stack;
  }
  const result = document.createElement('pre');
  result.textContent = JSON.stringify(seen).replace(/[<>&]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`);
  document.documentElement.replaceChildren(result);
})();
