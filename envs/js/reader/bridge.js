// The reader runs in an isolated world, out of the page's reach. This is its line to the hooks.

const { CLICK, HOVER, KEYS, DROP, WHEEL, EVERYTHING, TWICE } = settings.listens;

const listeners = new WeakMap();
const closedRoots = new WeakMap();
const delegated = new Map();

const hear = (topic, handler) => performance.addEventListener(settings.channel + topic, handler);
const listensTo = (node) => listeners.get(node) ?? 0;
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);
const parentOf = (node) => node.assignedSlot ?? node.parentNode ?? node.host;

let reply;
let delegator;
hear("reply", (event) => (reply = event.detail));
hear("listener", ({ relatedTarget: node, detail }) =>
  listeners.set(node, listensTo(node) | detail),
);
hear("shadow", ({ relatedTarget: root }) => closedRoots.set(root.host, root));
hear("delegator", (event) => (delegator = event.relatedTarget));
hear("selectors", ({ detail }) => {
  const [direct, ...selectors] = detail.split("\n");
  if (!direct) listeners.set(delegator, listensTo(delegator) & ~(CLICK | TWICE));
  delegated.set(delegator, selectors);
});

function ask(topic, detail) {
  reply = null;
  performance.dispatchEvent(new CustomEvent(settings.channel + topic, { detail }));
  return reply;
}

/** Like `contains`, through shadow roots and slots. */
function holds(ancestor, node) {
  while (node && node !== ancestor) node = parentOf(node);
  return Boolean(node);
}

function deepest(pick) {
  let node = pick(document);
  for (let root; node && (root = shadowOf(node));) {
    const inner = pick(root);
    if (!inner || inner === node || inner.getRootNode() !== root) break;
    node = inner;
  }
  return node;
}

const elementAt = (x, y) => deepest((root) => root.elementFromPoint(x, y));
const focusedElement = () => deepest((root) => root.activeElement);

/** A reason, for the agent to read, why an action cannot be done. */
class Refusal extends Error {}
class Obstruction extends Refusal {}

// A closed shadow root that is declared in HTML passes no hook, and only the browser's own protocol
// can reveal it. Asking is slow, so it is done for one of each custom tag and for elements that
// take up room with nothing in them.
const probed = new WeakSet();
const plainTags = new Set();

const SHADOW_HOSTS = new Set([
  "div",
  "span",
  "section",
  "article",
  "aside",
  "p",
  "main",
  "nav",
  "header",
  "footer",
]);

function mayHideShadow(scope, tag) {
  const { node, style } = scope;
  if (tag.includes("-")) return !plainTags.has(tag) && !probed.has(node);
  if (!SHADOW_HOSTS.has(tag) || node.firstChild || probed.has(node)) return false;
  const { box } = scope;
  return (
    box.bottom - box.top >= 8 &&
    box.right - box.left >= 8 &&
    node.computedStyleMap().get("height").value === "auto" &&
    style.paddingTop === "0px" &&
    !generatedText(node)
  );
}
