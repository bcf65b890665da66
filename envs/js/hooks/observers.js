// Observers report only once a frame is drawn, so a page that has them is not at rest before one.

let observed = false;
const askings = new WeakMap();
const [setAsking, askingOf] = [askings.set.bind(askings), askings.get.bind(askings)];

/** What `observe` brings comes after the next frame, or not at all. */
function noteAsking(observer) {
  const asking = { cause, open: true };
  setAsking(observer, asking);
  native.requestFrame(() => native.requestFrame(() => (asking.open = false)));
}

/** The report that `observe` brings belongs to the turn that asked; `onLater` sees to the rest. */
function follow(kind, onLater) {
  const report = (callback, observer, args) => {
    const asking = askingOf(observer);
    if (asking?.open) cause = asking.cause;
    else onLater?.();
    apply(callback, observer, args);
  };
  window[kind] = window[kind].prototype.constructor = new Proxy(window[kind], {
    construct: (original, args, derived) =>
      construct(original, [new Proxy(args[0], { apply: report }), args[1]], derived),
  });
  wrap(window[kind].prototype, "observe", (original, self, args) => {
    apply(original, self, args);
    noteAsking(self);
    observed = true;
    if (cause === turn) tell("progress");
  });
}

/** What scrolls or comes into view during an action was brought there by it. */
function onViewMoved() {
  if (acted) cause = turn;
  if (cause === turn) tell("progress");
}

follow("ResizeObserver");
follow("IntersectionObserver", onViewMoved);
listen(window, "scroll", onViewMoved, { passive: true });

answer("observed", () => observed);
