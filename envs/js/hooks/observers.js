// Observers report only once a frame is drawn, so a page that has them is not at rest before one.

let watchesView = false;
let lastMeasured = null;
const askedIn = new WeakMap();
const [noteAsking, turnThatAsked] = [askedIn.set.bind(askedIn), askedIn.get.bind(askedIn)];

/** Make each report of a kind of observer a part of the turn that `turnOf(observer)` names. */
function attribute(kind, turnOf) {
  const report = (callback, observer, args) => {
    const interrupted = cause;
    cause = turnOf(observer);
    try {
      apply(callback, observer, args);
    } finally {
      if (cause < interrupted) cause = interrupted;
    }
  };
  window[kind] = window[kind].prototype.constructor = new Proxy(window[kind], {
    construct: (original, args, derived) =>
      construct(original, [new Proxy(args[0], { apply: report }), args[1]], derived),
  });
}

// What comes into view was brought there by the action.
attribute("IntersectionObserver", () => turn);
wrap(IntersectionObserver.prototype, "observe", (original, self, args) => {
  watchesView = true;
  apply(original, self, args);
});

// A size may change with every frame of an old animation, so it counts for the turn that asked.
attribute("ResizeObserver", turnThatAsked);
wrap(ResizeObserver.prototype, "observe", (original, self, args) => {
  apply(original, self, args);
  noteAsking(self, (lastMeasured = cause));
});

answer("observed", () => watchesView || lastMeasured === turn);
