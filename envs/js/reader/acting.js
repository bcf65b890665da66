// Getting a control ready for real input: finding a point at which it can be hit.

const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "contextmenu"];
const AIM_POINTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.1, 0.1],
  [0.9, 0.1],
  [0.1, 0.9],
  [0.9, 0.9],
];

const called = ({ ref, role, name }) => `[${ref}] ${role} "${shorten(name, 60)}"`;

/** Let the page react to a scroll, which counts as a part of the action. */
async function afterScrolling() {
  ask("act");
  await nextReports();
  await nextFrame();
}

function reveal(node) {
  node.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return afterScrolling();
}

/** Points at which the control may be hit, the likeliest first. */
function* aimPoints({ scope: { node, box: surface } }) {
  if (node.useMap) return yield centre(surface);
  const boxes = [
    ...node.getClientRects(),
    ...(safe(node.firstElementChild)?.getClientRects() ?? []),
  ];
  if (node === document.body) boxes.push(viewport());
  for (const whole of boxes.slice(0, 4)) {
    const box = overlap(whole, viewport());
    if (box.right < box.left || box.bottom < box.top) continue;
    for (const [x, y] of AIM_POINTS) {
      yield [box.left + (box.right - box.left) * x, box.top + (box.bottom - box.top) * y];
    }
  }
  if (node instanceof SVGGeometryElement && node.getTotalLength()) {
    const { x, y } = node
      .getPointAtLength(node.getTotalLength() / 2)
      .matrixTransform(node.getScreenCTM());
    yield [x, y];
  }
}

/** A point at which a click lands on the control, and if possible on no control inside it. */
function openPoint(control) {
  let fallback = null;
  for (const point of aimPoints(control)) {
    const hit = elementAt(...point);
    if (!hit || !reaches(control, hit)) continue;
    const inner = controlAround(hit);
    if (!inner || inner === control || !holds(control.scope.node, inner.node)) return point;
    fallback ??= point;
  }
  return fallback;
}

const reaches = ({ node, scope, role }, hit) =>
  isOwnSurface(node, hit) ||
  holds(scope.node, hit) ||
  (role === "shape" && hit.ownerSVGElement === node.ownerSVGElement && hit.localName === "text") ||
  (holds(hit, node) && scope.style.pointerEvents === "none" && role === "shape");

function controlAround(node) {
  for (; node; node = parentOf(node)) {
    const control = current.get(refOfNode.get(node));
    if (control?.node === node) return control;
  }
  return null;
}

function nameCover(hit) {
  let layer = hit;
  for (let node = hit; node instanceof Element; node = parentOf(node)) {
    if (/fixed|absolute|sticky/.test(computedStyle(node).position)) {
      layer = node;
      if (node.innerText?.trim()) break;
    }
  }
  const { items } = survey();
  const pieces = items.filter(
    (item) => item.kind === "text" && item.text && holds(layer, item.scope.node),
  );
  const text = shorten(joinPieces(pieces), 120) || ariaName(layer) || identifierName(layer);
  return text ? `"${text}"` : `an empty <${layer.localName}>`;
}

const isDisabled = ({ node }) => node.matches(":disabled") || node.ariaDisabled === "true";

/** Put the control's middle at this share of the viewport's height, to get it past a fixed bar. */
const scrollToShare =
  (share) =>
  async ({ scope: { node } }) => {
    const scroller = scrollerAround(node, true) ?? mainScroller();
    const before = scroller.scrollTop;
    scroller.scrollBy({ top: centre(boxOf(node))[1] - innerHeight * share, behavior: "instant" });
    if (scroller.scrollTop !== before) await afterScrolling();
  };

const WAYS_TO_UNCOVER = [
  ({ scope }) => reveal(scope.node),
  scrollToShare(0.7),
  scrollToShare(0.3),
  scrollToShare(0.5),
];

/** Scroll the control into view if need be, and find where it can be hit. */
async function aim(ref, { enabled = true } = {}) {
  let control = await resolve(ref);
  if (enabled && isDisabled(control)) {
    await leaveFocusedField();
    await awaitPending(() => !isDisabled(control) || !control.node.isConnected);
    control = await resolve(ref);
    if (isDisabled(control)) throw new Refusal(`${called(control)} is disabled`);
  }
  let point = openPoint(control);
  for (const uncover of WAYS_TO_UNCOVER) {
    if (point) break;
    await uncover(control);
    changed = true;
    control = await resolve(ref);
    point = openPoint(control);
  }
  if (point) return { control, point };
  const [first] = aimPoints(control);
  const hit = first && elementAt(...first);
  throw new Obstruction(
    hit && !holds(hit, control.node)
      ? `${called(control)} is covered by ${nameCover(hit)}`
      : `${called(control)} cannot be reached by the pointer`,
  );
}

// The pointer's own arrival can move things. A press that would land elsewhere is swallowed.
let intended = null;
let pressed = null;
let missed = false;
let failure = "";

function noteMiss(control, hit) {
  missed = control.node.isConnected && !(hit && reaches(control, hit));
  if (missed) failure = `${called(control)} moved or was covered when the pointer reached it`;
}

function checkPress(event) {
  if (!event.isTrusted) return;
  if (event.type === "pointerdown") leftField = null;
  if (event.type === "click" && pressed) {
    // The target can also move between press and release. That matters only if nothing reacted.
    const hit = safe(event.composedPath()[0]);
    if (!changed && !shadowOf(hit) && pressed.role !== "shape") noteMiss(pressed, hit);
    pressed = null;
  } else if (event.type === "pointerdown" && intended) {
    noteMiss(intended, elementAt(event.clientX, event.clientY));
    if (!missed) [pressed, intended] = [intended, null];
  }
  if (!intended) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** The browser's own menu opens outside the page, where it can be neither seen nor used. */
function refuseBrowserMenu(event) {
  if (!pressed || event.defaultPrevented) return;
  event.preventDefault();
  if (!changed) failure = `${called(pressed)} has no menu of its own`;
}

/** Listening is repeated before each action because document.open() removes listeners. */
function beginAction() {
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
  addEventListener("contextmenu", refuseBrowserMenu);
  for (const root of lastWalk.roots) root.addEventListener("invalid", noteInvalid, true);
  ask("act");
}

/** What the guard needs to know of the thing being acted on. */
const identify = (control, node) => ({
  name: control?.name ?? "",
  commands: !FIELD_ROLES.has(control?.role) && !TOGGLE_ROLES.has(control?.role),
  href: tidy(node?.closest("a[href]")?.getAttribute("href")),
});

async function target(ref, pressing) {
  const { control, point } = await aim(ref, { enabled: pressing });
  beginAction();
  if (pressing) {
    intended = control;
    noteArrival(control);
  }
  const { node, role } = control;
  const manner = { twice: opensOnDoubleClick(node), takesDrops: role === "dropzone" };
  return { point, ...manner, ...identify(control, node) };
}

/** Whether a double click is all that the element itself reacts to. */
const opensOnDoubleClick = (node) =>
  Boolean(listensTo(node) & TWICE || node.hasAttribute("ondblclick")) &&
  !(listensTo(node) & CLICK || node.matches(`${ACTIONABLE}, [onclick], [onmousedown]`));

/** Wait for a cover, such as a spinner or a toast, that the page may be about to take away. */
async function awaitUncovered(ref) {
  const control = await resolve(ref);
  await awaitPending(() => !control.node.isConnected || openPoint(control));
}

/** The link or control at a point, for a click that names no element. */
function inspectPoint(x, y) {
  if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight) {
    throw new Refusal(
      `(${x}, ${y}) is outside the viewport, which is ${innerWidth} by ${innerHeight}`,
    );
  }
  const hit = elementAt(x, y);
  beginAction();
  return { point: [x, y], ...identify(controlAround(hit), hit) };
}

/** Translate a point in a child frame to this one, if nothing covers it there. */
async function throughFrame(key, x, y) {
  const node = framesByKey.get(key)?.deref();
  if (!node?.isConnected) throw new Refusal("that frame is no longer on the page");
  const place = () => {
    const [left, top, scale] = frameOrigin(node);
    return [left + x * scale, top + y * scale];
  };
  if (elementAt(...place()) !== node) await reveal(node);
  if (!elementAt(...place())) {
    scrollBy({ top: place()[1] - innerHeight / 2, behavior: "instant" });
    await afterScrolling();
  }
  const hit = elementAt(...place());
  if (hit !== node) {
    throw new Refusal(
      hit ? `its frame is covered by ${nameCover(hit)}` : "its frame is out of reach",
    );
  }
  return place();
}

/** Focus the control, if one is given, and identify the one that has the focus. */
async function focus(ref) {
  beginAction();
  if (ref === null) {
    returnToField();
    return identify(controlAround(focusedElement()));
  }
  leftField = null;
  const known = await resolve(ref);
  const control = known.node === focusedElement() ? known : (await aim(ref)).control;
  beginAction();
  control.node.focus({ preventScroll: true });
  if (!holds(control.node, focusedElement())) {
    throw new Refusal(`${called(control)} does not take the focus`);
  }
  return identify(control);
}
