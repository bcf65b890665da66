// The hooks run among the page's own scripts, before any of them. The page may later replace any
// built-in, so they capture what they need now and avoid array methods and iterators.
// They talk to the reader, which lives in an isolated world, through events on `performance`:
// an event target that both worlds share and that document.open() leaves alone.

const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
const { CustomEvent, FocusEvent, Proxy, WeakRef } = window;
const unbind =
  (method) =>
  (self, ...rest) =>
    apply(method, self, rest);
const listen = unbind(EventTarget.prototype.addEventListener);
const dispatch = EventTarget.prototype.dispatchEvent.bind(performance);

const tell = (topic, detail) => dispatch(new CustomEvent(settings.channel + topic, { detail }));
const hand = (topic, node, detail) =>
  dispatch(new FocusEvent(settings.channel + topic, { relatedTarget: node, detail }));
const answer = (topic, reply) =>
  listen(performance, settings.channel + topic, (event) => tell("reply", reply(event.detail)));

/** Route calls of a method through `around(original, self, args)`. It still looks native. */
function wrap(owner, name, around) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: around });
}

function watchSetter(owner, name, before) {
  const descriptor = getOwnPropertyDescriptor(owner, name);
  wrap(descriptor, "set", (set, self, args) => {
    before(self, args[0]);
    apply(set, self, args);
  });
  defineProperty(owner, name, descriptor);
}

/** A Map that still works once the page has changed Map.prototype. */
function sturdyMap() {
  const map = new Map();
  for (const name of ["get", "set", "delete", "forEach", "clear"]) map[name] = Map.prototype[name];
  return map;
}
