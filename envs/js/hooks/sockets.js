// Holds WebSocket messages, which the browser offers no way to intercept, until they are approved.

const heldMessages = sturdyMap();
const sendMessage = trackedUntil("message", UNANSWERED_GRACE_MS.socket);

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

/** A worker's messages cannot be held. The guard mutes those loaded by address; these are the rest. */
function muteMadeUpWorkers() {
  const { Blob, URL } = window;
  const MUTE = "WebSocket.prototype.send = () => {}; delete self.WebSocketStream;";
  const createObjectURL = URL.createObjectURL;
  const blobs = sturdyMap();
  wrap(URL, "createObjectURL", (original, self, args) => {
    const url = apply(original, self, args);
    blobs.set(url, args[0]);
    return url;
  });
  wrap(URL, "revokeObjectURL", (original, self, args) => {
    blobs.delete(args[0]);
    apply(original, self, args);
  });
  const muted = (url, options) => {
    const load = options?.type === "module" ? "await import" : "importScripts";
    const code = blobs.get(url) ?? `${load}(${quote(url)})`;
    return createObjectURL(new Blob([MUTE, code], { type: "text/javascript" }));
  };
  for (const name of ["Worker", "SharedWorker"]) {
    if (!window[name]) continue;
    window[name] = new Proxy(window[name], {
      construct(target, args, derived) {
        const url = `${args[0]}`;
        return construct(
          target,
          [/^(blob|data):/.test(url) ? muted(url, args[1]) : args[0], args[1]],
          derived,
        );
      },
    });
  }
}

const quote = JSON.stringify;

if (settings.guardsWrites) {
  muteMadeUpWorkers();
  wrap(window.RTCDataChannel?.prototype, "send", () => {});
  delete window.WebSocketStream;
  delete window.WebTransport;
}
