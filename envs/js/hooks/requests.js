// Counts the requests and reads that the current turn is waiting for, and holds WebSocket messages,
// which the browser offers no way to intercept.

const UNANSWERED_GRACE_MS = { beacon: 30, worker: 250, socket: 250 };

const then = unbind(Promise.prototype.then);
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

const trackedUntil = (type, graceMs) => (original, self, args) => {
  const result = apply(original, self, args);
  const startedBy = cause;
  const end = begin(graceMs);
  listen(self, "readystatechange", () => (cause = startedBy), true);
  listen(self, type, end, { once: true, capture: true });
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
wrap(ReadableStreamDefaultReader.prototype, "read", tracked);
wrap(XMLHttpRequest.prototype, "send", trackedUntil("loadend"));
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  wrap(FileReader.prototype, name, trackedUntil("loadend"));
}
const untilAnswered = (graceMs) => (original, self, args) => {
  listen(self, "message", begin(graceMs), { once: true, capture: true });
  return apply(original, self, args);
};
wrap(Worker.prototype, "postMessage", untilAnswered(UNANSWERED_GRACE_MS.worker));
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

const heldMessages = sturdyMap();
const sendMessage = untilAnswered(UNANSWERED_GRACE_MS.socket);

wrap(WebSocket.prototype, "send", (original, socket, args) => {
  const send = () => sendMessage(original, socket, args);
  if (!settings.guardsWrites || socket.readyState !== socket.OPEN) send();
  else if (cause === turn) heldMessages.set(++lastRequest, { url: socket.url, send });
});
answer("heldSockets", () => {
  let urls = "";
  heldMessages.forEach(({ url }) => (urls += `${url} `));
  return urls;
});
answer("release", (approved) => {
  heldMessages.forEach(({ url, send }) => approved.includes(` ${url} `) && send());
  heldMessages.clear();
});

if (settings.guardsWrites) {
  // Channels whose messages cannot be held one by one.
  for (const name of ["WebSocketStream", "WebTransport", "RTCDataChannel"]) {
    wrap(window[name]?.prototype, "send", () => {});
    delete window[name];
  }
}
