// Waiting until what an action set off has landed.

const TIMERS_BOUND_MS = 3000;
const REQUESTS_BOUND_MS = 8000;
const FRAME_BOUND_MS = { shown: 1000, unsure: 100 }; // a frame out of sight is never drawn
const REPORTS_COST_MS = 100; // of the timers' bound, so that reports cannot lead on to more for ever
const ICONS_BOUND_MS = 1000;
const GLIMPSE_MS = 400;

let latestWait = 0;
let wake = () => {};
let needsFrame = false;
let unobserved = false;
let problems = [];
const oldAnimations = new WeakSet();

hear("progress", () => {
  unobserved = true;
  wake();
});

function progress(atMostMs) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, atMostMs);
    wake = () => resolve(clearTimeout(timer));
  });
}

/** Let the tasks that the page has already queued run. */
const nextTask = () => scheduler.postTask(() => {}, { priority: "user-visible" });

function withinFrameBound(start) {
  const isShown = self === top && !document.hidden;
  return new Promise((resolve) => {
    start(resolve);
    setTimeout(resolve, FRAME_BOUND_MS[isShown ? "shown" : "unsure"]);
  });
}

/** Scroll, resize and transition events are only delivered when a frame is drawn. */
const nextFrame = () => withinFrameBound(requestAnimationFrame);

/** An observer of our own reports after the next frame, together with the page's. */
const nextReports = () =>
  withinFrameBound((resolve) => {
    const observer = new IntersectionObserver(() => resolve(observer.disconnect()));
    observer.observe(document.documentElement ?? new Image());
  });

function noteInvalid({ target }) {
  const control = current.get(refOfNode.get(target));
  const message = shorten(tidy(target.validationMessage), LONGEST_NAME);
  problems.push(`${control?.name ?? identifierName(target)}: ${message}`);
}

/** The finite animations that began in this turn, with the time that each has left. */
function runningAnimations(roots) {
  const running = [];
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (animation.playState !== "running" || oldAnimations.has(animation)) continue;
    const left =
      (animation.effect.getComputedTiming().endTime - animation.currentTime) /
      animation.playbackRate;
    if (left > 0 && left <= TIMERS_BOUND_MS / 2 && !isCosmetic(animation)) {
      running.push({ animation, left });
    } else oldAnimations.add(animation);
  }
  return running;
}

const isCosmetic = ({ transitionProperty }) =>
  /shadow|outline|border.*color|decoration/.test(transitionProperty);
const isRecolouring = ({ transitionProperty }) => /color|fill|stroke/.test(transitionProperty);

/**
 * Resolves to false if a later wait took over. `beforePause` is called ahead of each long timer,
 * which may be the one that takes a message away again. `atRest` may set off more, and says so.
 */
async function settle({ beforePause, atRest } = {}) {
  const wait = ++latestWait;
  const deadline = performance.now() + REQUESTS_BOUND_MS;
  let timeLeft = TIMERS_BOUND_MS;
  let glimpsed = false;
  unobserved = true;
  const pause = async (ms) => {
    const start = performance.now();
    await progress(ms);
    timeLeft -= performance.now() - start;
  };
  while (performance.now() < deadline) {
    await nextTask();
    if (wait !== latestWait) return false;
    if (needsFrame) {
      needsFrame = false;
      await nextFrame();
      continue;
    }
    if (ask("requests")) {
      await progress(deadline - performance.now());
      continue;
    }
    const timer = ask("nextTimer");
    const awaited = timer !== null && timer <= timeLeft;
    const animations = awaited && timer < GLIMPSE_MS ? [] : runningAnimations(lastWalk.roots);
    if (animations.length && timeLeft > 0) {
      const moving = animations.filter(({ animation }) => !isRecolouring(animation));
      for (const { animation } of animations) {
        if (settings.virtualClock || isRecolouring(animation)) animation.finish();
      }
      if (!moving.length) continue;
      const longest = Math.max(...moving.map(({ left }) => left));
      if (settings.virtualClock) timeLeft -= longest;
      else await pause(longest);
      needsFrame = true;
    } else if (awaited) {
      if (timer >= GLIMPSE_MS && !glimpsed) beforePause?.();
      glimpsed = timer >= GLIMPSE_MS;
      if (settings.virtualClock) timeLeft -= Math.max(ask("skip", timeLeft), 1);
      else await pause(timer + 20);
    } else if (unobserved && timeLeft > 0 && ask("observed")) {
      unobserved = false;
      timeLeft -= REPORTS_COST_MS;
      await nextReports();
    } else if (!atRest?.()) break;
  }
  ask("rest");
  return true;
}

const awaitedImages = new Set();

/** An icon has no size, and so is not seen, until it has loaded. Says whether any was waited for. */
async function awaitIcons({ unloaded }) {
  const sources = [...new Set(unloaded)].filter((source) => !awaitedImages.has(source));
  if (!sources.length) return false;
  const loads = sources.map((source) => {
    awaitedImages.add(source);
    return Object.assign(new Image(), { src: source }).decode();
  });
  await Promise.race([
    Promise.allSettled(loads),
    new Promise((done) => setTimeout(done, ICONS_BOUND_MS)),
  ]);
  await nextFrame();
  return true;
}

/** Let the page run until `isOver`, for at most the timers' bound on its clock. */
async function runUntil(isOver) {
  for (let left = TIMERS_BOUND_MS; left > 0 && !isOver(left);) {
    const gap = settings.virtualClock && !ask("requests", true) ? ask("skip", left) : null;
    if (gap === null) await progress(50);
    else await nextTask();
    left -= gap === null ? 50 : Math.max(gap, 4);
  }
}

const isPending = (withinMs) => ask("timerWithin", withinMs) || ask("requests", true);

/** Before an action is refused, give what the page still has under way the chance to allow it. */
const awaitPending = (isAllowed) => runUntil((left) => isAllowed() || !isPending(left));

/** Wait for the page to change by itself. */
function awaitChange() {
  const snapshot = () =>
    survey()
      .items.map((item) => item.text)
      .join();
  const before = snapshot();
  return runUntil(() => changed && snapshot() !== before);
}
