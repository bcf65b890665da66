// One pass over the rendered tree, which yields items in reading order: pieces of text, marks of
// structure, controls and frames.

const [JOINED, SPACE, LINE] = [0, 1, 2];
const UNDRAWN = new Set([
  "script",
  "style",
  "head",
  "template",
  "noscript",
  "defs",
  "title",
  "desc",
  "option",
  "datalist",
  "symbol",
  "clipPath",
  "mask",
  "marker",
  "pattern",
]);
const SEALED = new Set([
  "input",
  "textarea",
  "select",
  "canvas",
  "video",
  "audio",
  "img",
  "iframe",
  "frame",
]);
const SHAPES = new Set([
  "circle",
  "ellipse",
  "rect",
  "polygon",
  "polyline",
  "line",
  "path",
  "text",
]);
const HEADINGS = new Set(["h1", "h2", "h3", "h4", "h5", "h6"]);
const NO_ATTRIBUTES = [];
const LONG_RUN = 60;
const LONG_TEXT = 600;
const THOROUGH_ELEMENTS = 4000;
const TALLEST_ROW_PX = 160;
const MOST_SHAPES = 80;

/**
 * Everything is collected until `budget` tokens are spent; from then on only what is `near`.
 * With `stopAtBudget` the walk ends there instead.
 */
function walkPage({ root = document.documentElement, near, budget, stopAtBudget = false }) {
  delegated.clear();
  ask("news");
  const walk = {
    items: [],
    controls: [],
    scopes: [],
    layers: [],
    headings: [],
    alerts: [],
    roots: [document],
    unloaded: [],
    labels: new Map(),
    delegates: delegateTargets(),
    hovers: hoverTargets(),
    captioned: captionedElements(),
    modal: null,
    editors: editorHosts(),
    focused: keyTarget(),
    screen: viewport(),
    gap: LINE,
    tokens: 0,
    budget,
    stopAtBudget,
    near,
  };
  if (!root) return walk;
  const bounds = pageBounds(near);
  visit(root, Scope.outermost(bounds), walk);
  hideUnseenText(walk);
  for (const control of walk.controls) control.name ??= fieldName(control, walk);
  return walk;
}

function add(walk, kind, scope, text, box = scope.box) {
  const near = meets(box, (kind === "text" ? scope.inner : scope.bounds).near);
  const item = new Item(kind, scope, text, box, near, walk.gap);
  walk.items.push(item);
  walk.gap = JOINED;
  walk.tokens += item.cost;
  return item;
}

function separate(walk, gap) {
  if (gap > walk.gap) walk.gap = gap;
}

function addMark(walk, scope, text) {
  separate(walk, SPACE);
  const mark = add(walk, "mark", scope, text);
  walk.gap = SPACE;
  return mark;
}

function visit(node, parent, walk) {
  const tag = node.localName;
  if (UNDRAWN.has(tag)) return;
  if (tag === "br") return separate(walk, parent.inRow ? SPACE : LINE);
  const style = styleOf(node);
  const display = style.display;
  if (display === "none") return;
  const scope = enter(node, tag, style, display, parent, walk);
  if (!scope) return;

  const inline = display.startsWith("inline") || display === "contents";
  const gap =
    display === "inline" || display === "contents"
      ? JOINED
      : inline || parent.inRow || display === "table-cell"
        ? SPACE
        : LINE;
  separate(walk, gap);
  const attributes = node.hasAttributes() ? node.getAttributeNames() : NO_ATTRIBUTES;
  scope.role = attributes.includes("role") ? node.getAttribute("role") : "";
  scope.inert ||= attributes.includes("inert");
  markStructure(scope, tag, display, attributes, walk);

  scope.start = walk.items.length;
  const control = openControl(scope, tag, attributes, walk);
  if (SEALED.has(tag) || (tag === "object" && holdsPage(node))) {
    if (!control) addEmbedded(scope, tag, walk);
  } else if (walk.captioned.has(node) && node.firstChild) {
    addGenerated(scope, "::before", walk);
    visitChildren(scope, tag, walk);
    addGenerated(scope, "::after", walk);
  } else visitChildren(scope, tag, walk);
  scope.end = walk.items.length;
  if (control) closeControl(control, walk);
  else if (scope.start === scope.end) inspectEmpty(scope, tag, walk);
  separate(walk, gap);
}

/** The element's scope, or null if nothing in it is to be seen. */
function enter(node, tag, style, display, parent, walk) {
  const position = style.position;
  const floating = position === "absolute" || position === "fixed";
  const bounds =
    position === "fixed"
      ? { reach: walk.screen, near: walk.near }
      : floating
        ? parent.anchored
        : parent.inner;
  const scope = new Scope(node, parent, style, display, bounds);
  if (walk.tokens > walk.budget && walk.scopes.length > THOROUGH_ELEMENTS) {
    const { box } = scope;
    if (box.bottom > box.top && !meets(box, bounds.near) && !isPinned(node, walk)) return null;
  }
  if (isClippedAway(style, floating) || (floating && facesAway(scope))) return null;
  scope.opacity *= style.opacity * filterOpacity(style) * maskOpacity(style);
  if (floating && scope.within && !meets(scope.box, scope.within.box)) scope.within = null;
  if (scope.contains && style.overflow !== "visible" && !scrollsThePage(node, tag)) {
    scope.inner = boundsInside(scope);
    scope.clips = true;
  }
  if (position !== "static" || (scope.clips && style.transform !== "none")) {
    scope.anchored = scope.inner;
  }
  if (floating || position === "sticky") walk.layers.push(scope);
  if (tag === "dialog" && node.matches(":modal")) {
    scope.inert = false;
    if (!holds(walk.modal, walk.focused)) walk.modal = node;
  }
  if (tag === "svg") scope.drawing = isDrawing(scope);
  walk.scopes.push(scope);
  return scope;
}

const scrollsThePage = (node, tag) =>
  tag === "html" || (tag === "body" && computedStyle(node.parentNode).overflow === "visible");

const isDrawing = ({ node, box, within }) =>
  box.right - box.left > 48 &&
  box.bottom - box.top > 24 &&
  (!within || INFERRED_ROLES.has(within.role)) &&
  node.ariaHidden !== "true" &&
  (node.role === "img" || node.querySelectorAll("*").length > MOST_SHAPES * 2
    ? "picture"
    : "shapes");

/** Whether something on the screen, such as a fixed dialog, descends from this far-off element. */
function isPinned(node, walk) {
  if (!walk.pinned) {
    walk.pinned = new Set();
    const probes = [0.03, 0.5, 0.97].flatMap((x) => [0.03, 0.5, 0.97].map((y) => [x, y]));
    for (let hit of probes.map(([x, y]) => elementAt(x * innerWidth, y * innerHeight))) {
      for (; hit; hit = parentOf(hit)) walk.pinned.add(hit);
    }
  }
  return walk.pinned.has(node);
}

function markStructure(scope, tag, display, attributes, walk) {
  const { node, parent, role } = scope;
  if (display === "table-row" || role === "row") {
    const { box } = scope;
    scope.inRow =
      box.bottom - box.top < TALLEST_ROW_PX || !node.querySelector("table, form, h1, h2, h3");
    scope.row = scope.inRow ? { cells: 0 } : null;
  } else if (parent.row && (display === "table-cell" || /cell|header/.test(role))) {
    if (parent.row.cells++) addMark(walk, parent, "|");
  } else if (HEADINGS.has(tag) || role === "heading") {
    walk.headings.push(scope);
    if (!scope.within && !scope.inRow) addMark(walk, scope, "#");
  }
  const live = attributes.includes("aria-live") && node.ariaLive !== "off";
  if (live || role === "alert" || role === "status" || tag === "output") walk.alerts.push(scope);
  if (tag === "label" && node.control) {
    scope.inLabel = true;
    walk.labels.set(node.control, [...(walk.labels.get(node.control) ?? []), scope]);
  }
}

function visitChildren(scope, tag, walk) {
  const { node } = scope;
  if (tag === "details" && !node.open) {
    const summary = node.querySelector(":scope > summary");
    return summary && visit(summary, scope, walk);
  }
  if (scope.contains && node.firstChild && scope.style.contentVisibility === "hidden") return;
  const slotted = tag === "slot" ? node.assignedNodes() : NO_ATTRIBUTES;
  for (const child of slotted) visitNode(safe(child), scope, walk);
  if (slotted.length) return;
  const shadow = shadowOf(node);
  if (shadow) walk.roots.push(shadow);
  let seen = 0;
  for (let child = safe((shadow ?? node).firstChild); child; child = safe(child.nextSibling)) {
    if (walk.tokens > walk.budget) {
      if (walk.stopAtBudget) return;
      if (++seen === 2 && visitNearRun(child, scope, walk)) return;
    }
    visitNode(child, scope, walk);
  }
}

function visitNode(node, scope, walk) {
  const type = node.nodeType;
  if (type === Node.ELEMENT_NODE) visit(node, scope, walk);
  else if (type === Node.TEXT_NODE) addText(node, scope, walk);
}

/** In a long run of stacked siblings, visit only those that are near, found by bisection. */
function visitNearRun(from, scope, walk) {
  const siblings = safe(from.parentNode).children;
  const count = siblings.length;
  if (count < LONG_RUN || scope.node.localName === "body") return false;
  const boxAt = (index) => boxOf(safe(siblings[index]));
  const samples = [0, 1, 2, 3, 4].map((i) => boxAt(Math.floor((i * (count - 1)) / 4)));
  const stacked = samples.every(
    (box, i) => box.bottom > box.top && (!i || box.top > samples[i - 1].top),
  );
  if (!stacked) return false;
  const { top, bottom } = scope.inner.near;
  let low = 0;
  for (let high = count - 1; low < high;) {
    const middle = (low + high) >> 1;
    const box = boxAt(middle);
    if (box.bottom > box.top && box.bottom < top) low = middle + 1;
    else high = middle;
  }
  const start = siblings[Math.max(0, low - 1)];
  const ahead = from.compareDocumentPosition(start) & Node.DOCUMENT_POSITION_FOLLOWING;
  for (let child = ahead ? safe(start) : from; child; child = safe(child.nextSibling)) {
    visitNode(child, scope, walk);
    if (child.nodeType === Node.ELEMENT_NODE && boxOf(child).top > bottom) break;
  }
  return true;
}

function addText(node, scope, walk) {
  const raw = node.data;
  if (!raw.trim()) return separate(walk, SPACE);
  if (!isLegible(scope)) return;
  const { reach } = scope.inner;
  const plain =
    !scope.clips &&
    scope.box.bottom - scope.box.top < 100 &&
    encloses(reach, scope.box) &&
    meets(scope.box, reach);
  const box = plain && scope.style.textIndent === "0px" ? scope.box : boxOfText(node);
  if (!meets(box, reach)) return;
  const keepsLines =
    raw.includes("\n") && !scope.inRow && scope.style.whiteSpaceCollapse !== "collapse";
  if (!keepsLines && raw.length <= LONG_TEXT) return addPiece(squeeze(raw), scope, box, walk);

  // Long text is cut up, each part placed by proportion, so that a window can show some of it.
  const whole = mask(raw);
  const parts = whole.matchAll(
    keepsLines ? /[^\n]{1,400}(?:\n|$| )|[^\n]{1,400}/g : /[^]{1,400}(?:\s|$)|[^]{1,400}/g,
  );
  const at = (offset) => box.top + ((box.bottom - box.top) * offset) / whole.length;
  for (const { 0: part, index } of parts) {
    const place = area(box.left, at(index) - 10, box.right, at(index + part.length) + 10);
    if (walk.tokens > walk.budget && !meets(place, scope.inner.near)) continue;
    if (keepsLines && whole[index - 1] === "\n") separate(walk, LINE);
    addPiece(squeeze(part), scope, place, walk);
    if (keepsLines && part.endsWith("\n")) separate(walk, LINE);
  }
}

function addPiece(text, scope, box, walk) {
  const trimmed = text.trim();
  if (text[0] === " ") separate(walk, SPACE);
  if (trimmed) add(walk, "text", scope, trimmed, box);
  if (trimmed && masks.length) maskAcrossPieces(walk.items);
  if (text.endsWith(" ")) separate(walk, SPACE);
}

/** A secret may be spread over several elements, as when a part of it is highlighted. */
function maskAcrossPieces(items) {
  const longest = items.at(-1).text.length + masks[0][2];
  for (let start = items.length - 2; items[start]?.kind === "text"; start--) {
    const pieces = items.slice(start);
    const text = joinPieces(pieces);
    if (mask(text) !== text) {
      for (const piece of pieces.slice(1)) Object.assign(piece, { text: "", gap: JOINED });
      pieces[0].text = mask(text);
      pieces[0].box = pieces.map(({ box }) => box).reduce(union);
    }
    if (text.length > longest || !pieces[1].text) return;
  }
}

/** Drop text in its background's colour or under an opaque layer; both need the whole walk. */
function hideUnseenText(walk) {
  const isOpaque = (layer) =>
    (layer.opaque ??=
      layer.style.position === "absolute" &&
      layer.opacity === 1 &&
      parseColour(layer.style.backgroundColor)[3] === 1);
  const covers = walk.layers.some(isOpaque);
  for (const item of walk.items) {
    if (item.kind !== "text" || item.owner) continue;
    const hides = (layer) => isOpaque(layer) && encloses(layer.box, item.box);
    if (
      isCamouflaged(item.scope, walk) ||
      (covers && layerOver(item.scope, item.box, walk, hides))
    ) {
      item.text = "";
    }
  }
}

const piecesOf = (scope, walk) =>
  walk.items.slice(scope.start, scope.end).filter((item) => item.kind === "text" && item.text);

function joinPieces(pieces) {
  let text = "";
  for (const piece of pieces) text += text && piece.gap ? ` ${piece.text}` : piece.text;
  return text;
}
