// Getting a control ready for real input, and the few edits that input events cannot make.

const SET_DIRECTLY = new Set(["date", "time", "datetime-local", "month", "week", "color", "range"]);
const FORMATS = {
  date: "YYYY-MM-DD",
  time: "HH:MM",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  month: "YYYY-MM",
  week: "YYYY-Www",
  color: "#rrggbb",
  range: "a number in its range",
};
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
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

async function reveal(node) {
  node.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  ask("act");
  await nextFrame();
  await nextFrame();
}

/** Points at which the control may be hit, the likeliest first. */
function* aimPoints({ scope: { node, box: surface } }) {
  if (node.useMap) return yield centre(surface);
  const boxes = [...node.getClientRects(), ...(node.firstElementChild?.getClientRects() ?? [])];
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
  (hit.contains(node) && scope.style.pointerEvents === "none" && role === "shape");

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
    if (/fixed|absolute|sticky/.test(getComputedStyle(node).position)) {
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

/** Scroll the control into view if need be, and find where it can be hit. */
async function aim(ref, { enabled = true } = {}) {
  let control = await resolve(ref);
  if (enabled && (control.node.matches(":disabled") || control.node.ariaDisabled === "true")) {
    throw new Refusal(`${called(control)} is disabled`);
  }
  let point = openPoint(control);
  if (!point) {
    await reveal(control.scope.node);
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
  if (event.type === "click" && pressed) {
    // The target can also move between press and release. That matters only if nothing reacted.
    const [hit] = event.composedPath();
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

/** Listening is repeated before each action because document.open() removes listeners. */
function beginAction() {
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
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
  if (pressing) intended = control;
  return { point, ...identify(control, control.node) };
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
    await nextFrame();
    await nextFrame();
  }
  const hit = elementAt(...place());
  if (hit !== node)
    throw new Refusal(
      hit ? `its frame is covered by ${nameCover(hit)}` : "its frame is out of reach",
    );
  return place();
}

function announceEdit(node) {
  node.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  node.dispatchEvent(new Event("change", { bubbles: true }));
}

function setDirectly(control, text) {
  const { node } = control;
  const probe = node.cloneNode();
  probe.value = node.type === "datetime-local" ? text.replace(" ", "T") : text;
  const exact =
    node.type === "range"
      ? Number(probe.value) === Number(text)
      : node.type !== "color" || probe.value === text.toLowerCase();
  if (!exact || (text && !probe.value))
    throw new Refusal(`${called(control)} takes ${FORMATS[node.type]}`);
  node.value = probe.value;
  announceEdit(node);
}

const isTypable = (node) =>
  node.isContentEditable ||
  node.localName === "textarea" ||
  (node.localName === "input" && !["button", "checkbox", "radio"].includes(INPUT_ROLES[node.type]));

const contentOf = (node) =>
  node.isContentEditable ? node.innerText.replace(/^\n$/, "") : node.value;

let typedInto = null;

/** Focus a field and select its content, and say how the text should be entered. */
async function prepareTyping(ref, text, clicked) {
  const known = await resolve(ref);
  const unseen = known.node === focusedElement() && (clicked || known.scope.opacity <= FAINTEST);
  const { control, point } = unseen ? { control: known } : await aim(ref);
  const node = [control.node, clicked && focusedElement()].find((each) => each && isTypable(each));
  if (control.role === "select") throw new Refusal(`${called(control)} is a dropdown: use select`);
  if (!node && (clicked || !FIELD_ROLES.has(control.role)))
    throw new Refusal(`${called(control)} does not take text`);
  if (node?.readOnly)
    throw new Refusal(`${called(control)} is read-only; a click may offer choices`);
  beginAction();
  if (!clicked && point && (!node || listensTo(node) & CLICK) && !SET_DIRECTLY.has(node?.type))
    return { clickFirst: point };
  if (node.type === "number" && Number.isNaN(Number(text)))
    throw new Refusal(`${called(control)} takes a number`);
  node.focus({ preventScroll: true });
  if (SET_DIRECTLY.has(node.type)) return setDirectly(control, text) ?? { done: true };
  const focused = focusedElement();
  if (!holds(node, focused) && !isTypable(focused))
    throw new Refusal(`${called(control)} does not take the focus`);
  if (node.isContentEditable) getSelection().selectAllChildren(node);
  else focused.select?.();
  const watched =
    Boolean(listensTo(node) & KEYS) ||
    node.hasAttribute("onkeydown") ||
    node.hasAttribute("onkeypress");
  const editor = lastWalk.editors.has(control.node);
  typedInto = editor ? null : { control, node, text, before: contentOf(node), watched };
  return {
    filled: editor || Boolean(contentOf(node)),
    keepsOwnSelection: editor || node.isContentEditable,
    multiline: node.isContentEditable || node.localName === "textarea",
    byKey: (watched && !editor && !node.isContentEditable) || node.maxLength === 1,
    password: isPassword(control),
  };
}

/** Why the text just typed is not in its field, if it is not. Reformatting by the page is fine. */
function typingFailure() {
  const { control, node, text, before, watched } = typedInto;
  if (!node.isConnected || node !== focusedElement()) return "";
  const essence = (value) => value.replace(/[^\p{L}\d]/gu, "").toLowerCase();
  const after = contentOf(node);
  if (text ? essence(after).includes(essence(text)) && after : !essence(after) || after !== before)
    return "";
  if (watched && changed) return ""; // the page took the keys for itself, as a terminal does
  if (node.maxLength > 0 && text.length > node.maxLength)
    return `${called(control)} takes at most ${node.maxLength} characters`;
  const holding = isPassword(control) ? "something else" : `"${shorten(tidy(after), 80)}"`;
  return `${called(control)} did not take the text as typed and holds ${holding}`;
}

/** Choose in a native dropdown. Returns false for any other control. */
async function selectOption(ref, label) {
  const { control } = await aim(ref);
  const { node } = control;
  if (control.role !== "select") return false;
  const options = [...node.options];
  const partial = options.filter((option) => folded(option.label).includes(folded(label)));
  const option =
    options.find((each) => tidy(each.label) === tidy(label)) ??
    partial.find((each) => folded(each.label) === folded(label)) ??
    options.find((each) => each.value === label) ??
    (partial.length === 1 ? partial[0] : null);
  if (!option) {
    const labels = (partial.length ? partial : options).map((each) => tidy(each.label));
    throw new Refusal(
      `${called(control)} has no option "${shorten(label, 60)}";${optionsText(labels)}`,
    );
  }
  if (option.matches(":disabled"))
    throw new Refusal(`the option "${tidy(option.label)}" is disabled`);
  beginAction();
  node.focus({ preventScroll: true });
  option.selected = !node.multiple || !option.selected;
  announceEdit(node);
  return true;
}

/** Focus the control, if one is given, and identify the one that has the focus. */
async function focus(ref) {
  beginAction();
  if (ref === null) return identify(controlAround(focusedElement()));
  const known = await resolve(ref);
  const control = known.node === focusedElement() ? known : (await aim(ref)).control;
  beginAction();
  control.node.focus({ preventScroll: true });
  if (!holds(control.node, focusedElement()))
    throw new Refusal(`${called(control)} does not take the focus`);
  return identify(control);
}
