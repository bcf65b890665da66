// The calls that Python makes. Each answers with one JSON string.

/** Text seen while waiting, and the walk from before the action to tell what was new in it. */
const glimpsed = new Set();
let beforeGlimpses = null;

let downloads = false;
navigation.addEventListener("navigate", (event) => (downloads ||= event.downloadRequest !== null));

const responseStatus = () => performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0;

// The clipboard and dragging would carry a secret to a site that it was not given for.
for (const carrying of ["copy", "cut", "dragstart"]) {
  addEventListener(carrying, keepSecretsHere, true);
}

function keepSecretsHere(event) {
  const ofText = event.type !== "dragstart" || String(getSelection());
  if (masks.length && ofText && secretBoxes().length) event.preventDefault();
}

function glimpse() {
  if (!changed) return;
  beforeGlimpses ??= lastWalk;
  for (const { kind, near, text } of survey().items) {
    if (kind === "text" && near) glimpsed.add(text);
  }
}

async function finishAction(resumes) {
  if (resumes) ask("resume");
  needsFrame ||= resumes;
  const typed = typedInto;
  if (typed) failure ||= typingFailure();
  typedInto = intended = pressed = null;
  typingSecret = false;
  let left = false;
  const atRest = () => typed && !left && !failure && (left = leaveField(typed));
  const settled = await settle({ beforePause: glimpse, atRest });
  if (left) checkLeftField(typed);
  return settled;
}

/** Settle if asked, then observe or read, and say how the last action went. */
async function look({ waits, resumes, part, nextRef, finishedWhen, ...wanted }) {
  if (nextRef === 1) known.clear(); // a new episode in the same document
  terms = wanted;
  if (waits && !(await finishAction(resumes))) return null;
  const seen = part === null ? await observe(nextRef) : read(nextRef, part);
  if (glimpsed.size) {
    for (const { items } of [beforeGlimpses, lastWalk]) {
      for (const item of items) glimpsed.delete(item.text);
    }
  }
  Object.assign(seen, {
    url: location.href,
    status: responseStatus(),
    outcome: {
      failures: failure ? [failure] : [],
      problems: problems.slice(0, 10).map(disarm),
      fleeting: [...glimpsed].slice(0, 3).map((line) => disarm(shorten(line, 120))),
      missed,
      downloads,
    },
    knownRoots: takeScan(),
    sockets: settings.guardsWrites ? (ask("heldSockets")?.split(" ").filter(Boolean) ?? []) : [],
    finished: Boolean(finishedWhen && document.querySelector(finishedWhen)),
  });
  failure = sought = "";
  missed = downloads = false;
  problems = [];
  beforeGlimpses = null;
  glimpsed.clear();
  return seen;
}

const calls = {
  look,
  target,
  awaitUncovered,
  inspectPoint,
  throughFrame,
  prepareTyping,
  enterByScript,
  sliderValue,
  selectOption,
  focus,
  scroll,
  find,
  findByScrolling,
  findOnceLoaded,
  awaitChange,
  secretBoxes,
  beginAction,
  finishAction,
  status: responseStatus,
  securityOrigin: () => globalThis.origin,
  release(urls) {
    ask("resume");
    ask("release", ` ${urls.join(" ")} `);
    ask("rest");
  },
};

globalThis.webagentReader = {
  frame: (key) => framesByKey.get(key).deref(),
  adoptRoot,
  async call(name, args, secrets) {
    masks = secrets.map(([pattern, ...rest]) => [new RegExp(pattern, "g"), ...rest]);
    try {
      return JSON.stringify({ result: (await calls[name](...args)) ?? null });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return JSON.stringify({ refusal: error.message, obstructed: error instanceof Obstruction });
    }
  },
};
