// Tracks timers by the action that caused them and, on a virtual clock, runs them early.

const FRAME_MS = 16;
const LONGEST_TIMEOUT_MS = 2000;
const LONGEST_INTERVAL_MS = { loading: 50, acting: 500 };

const native = {
  now: performance.now.bind(performance),
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  requestFrame: requestAnimationFrame.bind(window),
  cancelFrame: cancelAnimationFrame.bind(window),
  report: reportError.bind(window),
  evaluate: eval,
};
const timers = sturdyMap();
let lastTimer = 0;
let skipped = 0;
const now = () => native.now() + skipped;

// Each action is a turn. Work inherits the turn of the last callback or input event before it, so
// what descends from an earlier turn (a poll, a carousel) is background and is not waited for.
let turn = 0;
let cause = 0;
let inBackgroundTimer = false;
let acted = false;

function arm(timer) {
  const run = (time) => fire(timer, time);
  timer.handle = timer.frame ? native.requestFrame(run) : native.setTimeout(run, timer.due - now());
}

const disarm = (timer) => (timer.frame ? native.cancelFrame : native.clearTimeout)(timer.handle);

function fire(timer, frameTime = native.now()) {
  if (timer.repeats) {
    timer.due = now() + (timer.delay || 1);
    arm(timer);
  } else timers.delete(timer.id);
  cause = timer.cause;
  inBackgroundTimer = cause < turn;
  try {
    apply(timer.callback, window, timer.frame ? [frameTime + skipped] : timer.args);
  } catch (error) {
    native.report(error);
  }
  inBackgroundTimer = false;
  if (timer.cause === turn) tell("progress");
}

function schedule({ repeats = false, frame = false }, handler, wanted, ...args) {
  const callback = typeof handler === "function" ? handler : () => native.evaluate(`${handler}`);
  const delay = frame ? FRAME_MS : wanted > 0 ? wanted | 0 : 0;
  const longest = repeats ? LONGEST_INTERVAL_MS[acted ? "acting" : "loading"] : LONGEST_TIMEOUT_MS;
  const timer = { id: ++lastTimer, due: now() + delay, awaited: delay <= longest };
  timers.set(timer.id, { ...timer, callback, args, delay, repeats, frame, cause });
  arm(timers.get(timer.id));
  return timer.id;
}

function cancel(_original, _self, args) {
  const timer = timers.get(+args[0]);
  if (!timer) return;
  disarm(timer);
  timers.delete(timer.id);
}

function earliest(accepts) {
  let first = null;
  timers.forEach((timer) => {
    if (accepts(timer) && (!first || timer.due < first.due)) first = timer;
  });
  return first;
}

const scheduler = (kind) => {
  const start = schedule.bind(null, kind);
  return (_original, _self, args) => apply(start, null, args);
};
wrap(window, "setTimeout", scheduler({}));
wrap(window, "setInterval", scheduler({ repeats: true }));
wrap(window, "requestAnimationFrame", scheduler({ frame: true }));
wrap(window, "requestIdleCallback", (_original, _self, args) => {
  const run = () => {
    const end = now() + FRAME_MS;
    args[0]({ didTimeout: false, timeRemaining: () => (end > now() ? end - now() : 0) });
  };
  return schedule({}, run, FRAME_MS);
});
for (const name of [
  "clearTimeout",
  "clearInterval",
  "cancelAnimationFrame",
  "cancelIdleCallback",
]) {
  wrap(window, name, cancel);
}

function act() {
  cause = turn;
  acted = true;
}
for (const type of ["pointermove", "pointerdown", "pointerup", "keydown", "keyup", "beforeinput"]) {
  listen(window, type, act, { capture: true, passive: true });
}
listen(window, "message", () => (cause = turn), true);

answer("act", act);
answer("rest", () => {
  turn++;
  acted = false;
});
answer("resume", () => {
  turn--;
  act();
});
answer("load", () => (cause = turn));
answer("nextTimer", () => {
  const timer = earliest((each) => each.awaited && each.cause === turn);
  return timer ? (timer.due > now() ? timer.due - now() : 0) : null;
});
answer("timerWithin", (ms) => Boolean(earliest((each) => !each.frame && each.due - now() <= ms)));

/** Jump to the next timer of any turn, so that order is kept, and say how far that was. */
answer("skip", (atMost) => {
  const timer = earliest((each) => each.due - now() <= atMost);
  if (!timer) return atMost;
  const gap = timer.due > now() ? timer.due - now() : 0;
  skipped += gap;
  timers.forEach((each) => {
    disarm(each);
    if (each !== timer) arm(each);
  });
  fire(timer);
  return gap;
});

if (settings.virtualClock) {
  const realDate = Date.now;
  const date = () => realDate() + (skipped - (skipped % 1));
  wrap(Performance.prototype, "now", now);
  wrap(Date, "now", date);
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (target, args, derived) => construct(target, args.length ? args : [date()], derived),
  });
}
