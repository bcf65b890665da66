// Counts the requests and reads that the current turn is waiting for.

const UNANSWERED_GRACE_MS = {
  beacon: settings.guardsWrites ? 250 : 30, // to be asked about, it must reach the guard in time
  worker: 250,
  newWorker: 1000,
  socket: 250,
  database: 1000,
};

const then = unbind(Promise.prototype.then);
const expiry = AbortSignal.timeout.bind(AbortSignal);
const inFlight = sturdyMap();
let lastRequest = 0;

/** Note that something has begun; the function returned notes its end. */
function begin(graceMs) {
  const id = ++lastRequest;
  const startedBy = cause;
  inFlight.set(id, startedBy);
  if (graceMs) native.setTimeout(() => inFlight.delete(id) && tell("progress"), graceMs);
  return () => {
    inFlight.delete(id);
    cause = startedBy;
    if (startedBy === turn) tell("progress");
  };
}

function tracked(original, self, args) {
  const promise = apply(original, self, args);
  const end = begin();
  const succeed = (value) => (end(), value);
  return then(promise, succeed, (error) => {
    end();
    throw error;
  });
}

/** For a call that ends with an event on its object or, if it returns one, on its result. */
const trackedUntil = (type, graceMs) => (original, self, args) => {
  const result = apply(original, self, args);
  const startedBy = cause;
  const isOver = type === "loadend" && self.readyState !== 1; // a synchronous request
  if (isOver) return result;
  const listening = { capture: true, signal: graceMs && expiry(graceMs) };
  if (!graceMs) listen(self, "readystatechange", () => (cause = startedBy), listening);
  listen(result ?? self, type, begin(graceMs), { ...listening, once: true });
  return result;
};

// A write from a background timer could reach the guard during an action and be blamed on it.
const READS = /^(GET|HEAD|OPTIONS)$/i;
const unprompted = (method) => settings.guardsWrites && inBackgroundTimer && !READS.test(method);

wrap(window, "fetch", (original, self, args) =>
  unprompted(args[1]?.method ?? args[0]?.method ?? "GET")
    ? Promise.reject(new TypeError("Failed to fetch"))
    : tracked(original, self, args),
);
for (const name of ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]) {
  wrap(Response.prototype, name, tracked);
  wrap(Blob.prototype, name, tracked);
}
for (const name of ["write", "writeText"]) wrap(window.Clipboard?.prototype, name, tracked);
wrap(ReadableStreamDefaultReader.prototype, "read", tracked);
for (const name of ["digest", "encrypt", "decrypt", "sign", "verify", "importKey", "deriveBits"]) {
  wrap(window.SubtleCrypto?.prototype, name, tracked);
}

const methods = new WeakMap();
const [noteMethod, methodOf] = [methods.set.bind(methods), methods.get.bind(methods)];
const sendRequest = trackedUntil("loadend");
wrap(XMLHttpRequest.prototype, "open", (original, self, args) => {
  noteMethod(self, args[0]);
  return apply(original, self, args);
});
wrap(XMLHttpRequest.prototype, "send", (original, self, args) =>
  unprompted(methodOf(self)) ? self.abort() : sendRequest(original, self, args),
);

wrap(IDBFactory.prototype, "open", trackedUntil("success", UNANSWERED_GRACE_MS.database));
wrap(IDBDatabase.prototype, "transaction", trackedUntil("complete", UNANSWERED_GRACE_MS.database));

// Frameworks schedule rendering through message ports. A message of our own queues up behind theirs.
const post = unbind(MessagePort.prototype.postMessage);
const endOfMessage = sturdyMap();
let echo;
wrap(MessagePort.prototype, "postMessage", (original, self, args) => {
  apply(original, self, args);
  if (cause !== turn) return;
  echo ??= new MessageChannel();
  echo.port1.onmessage ??= ({ data: id }) => (endOfMessage.get(id)(), endOfMessage.delete(id));
  const end = begin();
  endOfMessage.set(lastRequest, end);
  post(echo.port2, lastRequest);
});

for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  wrap(FileReader.prototype, name, trackedUntil("loadend"));
}
const running = new WeakSet();
const [noteRunning, isRunning] = [running.add.bind(running), running.has.bind(running)];
wrap(Worker.prototype, "postMessage", (original, self, args) => {
  const grace = UNANSWERED_GRACE_MS[isRunning(self) ? "worker" : "newWorker"];
  noteRunning(self);
  return trackedUntil("message", grace)(original, self, args);
});
wrap(Navigator.prototype, "sendBeacon", (original, self, args) => {
  if (unprompted("POST")) return false;
  begin(UNANSWERED_GRACE_MS.beacon);
  return apply(original, self, args);
});

answer("requests", (ofAnyTurn) => {
  let count = 0;
  inFlight.forEach((startedBy) => (count += ofAnyTurn || startedBy === turn));
  return count;
});
