// Scrolling, and finding text.

const SCROLL_SHARE = 0.85;
const SEARCH_MS = 5000;
const MOST_CANDIDATES = 25;
const DIRECTIONS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };

function scrollsAlong(node, vertical) {
  const style = computedStyle(node);
  const room = vertical
    ? node.scrollHeight - node.clientHeight
    : node.scrollWidth - node.clientWidth;
  return (
    room > 1 &&
    scrolls(vertical ? style.overflowY : style.overflowX) &&
    !scrollsThePage(node, node.localName)
  );
}

function scrollerAround(node, vertical) {
  for (; node; node = parentOf(node)) {
    if (node instanceof Element && scrollsAlong(node, vertical)) return node;
  }
  return null;
}

/** What "the page" scrolls: the document, or the pane that an application scrolls instead. */
function mainScroller(vertical = true) {
  const page = document.scrollingElement ?? document.documentElement;
  const room = vertical ? page.scrollHeight - innerHeight : page.scrollWidth - innerWidth;
  const locked = [document.documentElement, document.body].some(
    (node) => node && computedStyle(node).overflowY === "hidden",
  );
  if (room > 1 && !locked) return page;
  const size = (node) => node.clientWidth * node.clientHeight;
  const panes = [...current.values()]
    .map(({ node }) => node)
    .filter((node) => scrollsAlong(node, vertical));
  return (
    scrollerAround(elementAt(innerWidth / 2, innerHeight / 2), vertical) ??
    panes.sort((a, b) => size(b) - size(a))[0] ??
    page
  );
}

/** Scroll by most of a view. Where only a script can, return the point at which to turn the wheel. */
async function scroll(ref, direction) {
  const [x, y] = DIRECTIONS[direction];
  const control = ref === null ? null : await resolve(ref);
  const pane = control && scrollerAround(control.node, Boolean(y));
  beginAction();
  needsFrame = true;
  if (control && pane !== control.node && listensTo(control.node) & WHEEL) {
    return {
      wheelAt: (await aim(ref)).point,
      by: [x, y].map((sign) => sign * control.node.clientHeight * SCROLL_SHARE),
    };
  }
  const node = pane ?? mainScroller(Boolean(y));
  if (pane && !meets(boxOf(pane), viewport())) await reveal(pane);
  const before = [node.scrollLeft, node.scrollTop];
  node.scrollBy({
    left: x * Math.min(node.clientWidth, innerWidth) * SCROLL_SHARE,
    top: y * Math.min(node.clientHeight, innerHeight) * SCROLL_SHARE,
    behavior: "instant",
  });
  const moved = node.scrollLeft !== before[0] || node.scrollTop !== before[1];
  if (moved) await nextFrame();
  return { moved };
}

/** The innermost elements whose text or label holds the needle. */
function* holders(root, needle) {
  let inner = false;
  for (let child = safe(root.firstElementChild); child; child = safe(child.nextElementSibling)) {
    if (UNDRAWN.has(child.localName) || !folded(child.textContent).includes(needle)) continue;
    inner = true;
    yield* holders(child, needle);
  }
  if (!inner && folded(root.textContent).includes(needle)) {
    yield root instanceof ShadowRoot ? root.host : root;
  }
}

function* candidates(root, needle) {
  yield* holders(root === document ? document.documentElement : root, needle);
  for (const element of selectAll(root, "input, textarea, [aria-label], [title], [alt]")) {
    const { ariaLabel, title, alt, placeholder, value, type } = element;
    const shown = [ariaLabel, title, alt, placeholder, type === "password" ? "" : value];
    if (shown.some((text) => typeof text === "string" && folded(text).includes(needle))) {
      yield element;
    }
  }
  for (const element of root.querySelectorAll("*")) {
    const shadow = shadowOf(safe(element));
    if (shadow) yield* candidates(shadow, needle);
  }
}

function showsText(needle) {
  const walk = survey();
  return (
    folded(write(choose(walk).items, walk).replace(/\[[\d?]+\] \w+ "([^"]*)"/g, "$1 $&")).includes(
      needle,
    ) ||
    folded(joinPieces(walk.items.filter((item) => item.kind === "text" && item.near))).includes(
      needle,
    )
  );
}

/** Within a tall element, move on to the line that has the text. */
function revealLine(element, needle) {
  if (boxOf(element).bottom - boxOf(element).top < innerHeight) return;
  for (const node of element.childNodes) {
    const offset = safe(node).data?.toLowerCase().indexOf(needle) ?? -1;
    if (offset < 0) continue;
    const range = new Range();
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    const scroller = scrollerAround(element, true) ?? window;
    return scroller.scrollBy({ top: boxOf(range).top - innerHeight / 2, behavior: "instant" });
  }
}

let lastFound = { needle: "", index: -1 };

/** Bring the text into view. Asking again moves on to its next place. */
async function find(text) {
  const needle = (sought = folded(text));
  beginAction();
  const from = lastFound.needle === needle ? lastFound.index + 1 : 0;
  const drawn = (element) => element.checkVisibility() || element.localName === "slot";
  const places = candidates(document, needle)
    .filter(drawn)
    .take(from + MOST_CANDIDATES)
    .toArray();
  const start = [scrollX, scrollY];
  for (let i = 0; i < Math.min(places.length, MOST_CANDIDATES); i++) {
    const index = (from + i) % places.length;
    await reveal(places[index]);
    revealLine(places[index], needle);
    lastFound = { needle, index };
    if (showsText(needle)) return true;
  }
  scrollTo({ left: start[0], top: start[1], behavior: "instant" });
  return showsText(needle);
}

/** Text may be on its way from a timer or a request that no step waited for. */
async function findOnceLoaded(text) {
  const needle = folded(text);
  if (!isPending(TIMERS_BOUND_MS)) return false;
  await awaitPending(() => changed && showsText(needle));
  return find(text);
}

/** A virtual list or a feed holds only some of its rows, so it is searched a view at a time. */
async function findByScrolling(text) {
  const needle = folded(text);
  const deadline = performance.now() + SEARCH_MS;
  const panes = [...current.values()]
    .filter(({ role }) => role === "scrollable")
    .map(({ node }) => node);
  for (const pane of new Set([...panes, mainScroller()])) {
    const start = pane.scrollTop;
    const step = Math.min(pane.clientHeight, innerHeight);
    const content = () => folded(pane.textContent);
    const atEnd = () => pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1;
    const scrollTo = async (top) => {
      pane.scrollTo({ top, behavior: "instant" });
      await afterScrolling();
      if (!atEnd()) return;
      await settle(); // a feed fetches its next part here
      await afterScrolling();
    };
    if (pane.scrollHeight <= step) continue;
    const before = content();
    if (start > 0) await scrollTo(0);
    const isFeed = content() === before; // nothing lies above that was not seen, but it may grow
    if (isFeed) await scrollTo(pane.scrollHeight);
    const virtual = content() !== before;
    for (let top = isFeed ? start : 0; virtual && performance.now() < deadline; top += step) {
      await scrollTo(top);
      if (content().includes(needle) && (await find(text))) return true;
      if (atEnd()) break;
    }
    await scrollTo(start);
  }
  return false;
}
