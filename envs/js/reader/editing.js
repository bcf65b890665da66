// Getting a field ready for typing, and the few edits that input events cannot make.

const SET_DIRECTLY = new Set(["date", "time", "datetime-local", "month", "week", "color", "range"]);
const FORMATS = {
  date: "YYYY-MM-DD",
  time: "HH:MM",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  month: "YYYY-MM",
  week: "YYYY-Www",
  color: "#rrggbb",
  range: "a number in its range",
};

function announceEdit(node) {
  node.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  node.dispatchEvent(new Event("change", { bubbles: true }));
}

function setDirectly(control, text) {
  const { node } = control;
  const probe = node.cloneNode();
  probe.value = node.type === "datetime-local" ? text.replace(" ", "T") : text;
  const exact =
    node.type === "range"
      ? Number(probe.value) === Number(text)
      : node.type !== "color" || probe.value === text.toLowerCase();
  if (!exact || (text && !probe.value)) {
    throw new Refusal(`${called(control)} takes ${FORMATS[node.type]}`);
  }
  node.value = probe.value;
  announceEdit(node);
}

const isTypable = (node) =>
  node.isContentEditable ||
  node.localName === "textarea" ||
  (node.localName === "input" && !["button", "checkbox", "radio"].includes(INPUT_ROLES[node.type]));

const contentOf = (node) =>
  node.isContentEditable ? node.innerText.replace(/^\n$/, "") : node.value;

let typedInto = null;
let typingSecret = false;
let receiver = null;

/** The page may pass the keys on to other fields, as with the boxes of a one-time code. */
function noteEdited() {
  if (typingSecret) secretFields.add(focusedElement());
}

/** Focus a field and select its content, and say how the text should be entered. */
async function prepareTyping(ref, text, clicked) {
  const known = await resolve(ref);
  const unseen = known.node === focusedElement() && (clicked || known.scope.opacity <= FAINTEST);
  const { control, point } = unseen ? { control: known } : await aim(ref);
  const node = [control.node, clicked && focusedElement()].find((each) => each && isTypable(each));
  if (control.role === "select") throw new Refusal(`${called(control)} is a dropdown: use select`);
  if (!node && control.role === "slider") return { bySteps: true };
  if (!node && (clicked || !FIELD_ROLES.has(control.role))) {
    throw new Refusal(`${called(control)} does not take text`);
  }
  if (node?.readOnly) {
    throw new Refusal(`${called(control)} is read-only; a click may offer choices`);
  }
  beginAction();
  leftField = null;
  if (!clicked) noteArrival(control);
  if (!clicked && point && (!node || listensTo(node) & CLICK) && !SET_DIRECTLY.has(node?.type)) {
    return { clickFirst: point };
  }
  if (node.type === "number" && Number.isNaN(Number(text))) {
    throw new Refusal(`${called(control)} takes a number`);
  }
  node.focus({ preventScroll: true });
  if (SET_DIRECTLY.has(node.type)) {
    setDirectly(control, text);
    typedInto = { control, node, text: node.value, before: null };
    return { done: true };
  }
  const focused = focusedElement();
  if (!holds(node, focused) && !isTypable(focused)) {
    throw new Refusal(`${called(control)} does not take the focus`);
  }
  if (node.isContentEditable) getSelection().selectAllChildren(node);
  else focused.select?.();
  typingSecret = mask(text) !== text;
  receiver = focused;
  secretFields.delete(focused);
  noteEdited();
  addEventListener("beforeinput", noteEdited, true);
  const watched =
    Boolean(listensTo(node) & KEYS) ||
    node.hasAttribute("onkeydown") ||
    node.hasAttribute("onkeypress");
  const editor = lastWalk.editors.has(control.node);
  typedInto = editor ? null : { control, node, text, before: contentOf(node), watched };
  return {
    filled: editor || Boolean(contentOf(node)),
    keepsOwnSelection: editor || node.isContentEditable,
    multiline: node.isContentEditable || node.localName === "textarea",
    byKey: (watched && !editor && !node.isContentEditable) || node.maxLength === 1,
    password: isPassword(control),
  };
}

/** Real input goes to the frame that has the focus, which any frame may take at any moment. */
async function enterByScript(text, byKey) {
  for (const key of byKey ? text : [text]) {
    const focused = focusedElement();
    receiver = focused && isTypable(focused) ? focused : receiver;
    const announce = (type, keyCode, charCode = 0) => {
      const event = { key, keyCode, charCode, bubbles: true, cancelable: true, composed: true };
      return !byKey || receiver.dispatchEvent(new KeyboardEvent(type, event));
    };
    const code = key.codePointAt(0);
    const keyCode = /[a-z\d ]/i.test(key) ? key.toUpperCase().codePointAt(0) : 0;
    receiver.focus({ preventScroll: true });
    noteEdited();
    if (announce("keydown", keyCode) && announce("keypress", code, code)) {
      document.execCommand("insertText", false, key);
    }
    announce("keyup", keyCode);
    await nextTask();
  }
}

/** Why the text just typed is not in its field, if it is not. Reformatting by the page is fine. */
function typingFailure() {
  const { control, node, text, before, watched } = typedInto;
  if (!node.isConnected || node !== focusedElement()) return "";
  const essence = (value) => value.replace(/[^\p{L}\d]/gu, "").toLowerCase();
  const after = contentOf(node);
  if (
    text ? essence(after).includes(essence(text)) && after : !essence(after) || after !== before
  ) {
    return "";
  }
  if (watched && changed) return ""; // the page took the keys for itself, as a terminal does
  if (node.maxLength > 0 && text.length > node.maxLength) {
    return `${called(control)} takes at most ${node.maxLength} characters`;
  }
  const holding =
    isPassword(control) || typingSecret ? "something else" : `"${shorten(tidy(after), 80)}"`;
  return `${called(control)} did not take the text as typed and holds ${holding}`;
}

async function sliderValue(ref) {
  await nextTask();
  return Number((await resolve(ref)).node.ariaValueNow);
}

/** Choose in a native dropdown. Returns false for any other control. */
async function selectOption(ref, label) {
  const { control } = await aim(ref);
  const { node } = control;
  if (control.role !== "select") return false;
  const options = [...node.options];
  const partial = options.filter((option) => folded(option.label).includes(folded(label)));
  const option =
    options.find((each) => tidy(each.label) === tidy(label)) ??
    partial.find((each) => folded(each.label) === folded(label)) ??
    options.find((each) => each.value === label) ??
    (partial.length === 1 ? partial[0] : null);
  if (!option) {
    const labels = (partial.length ? partial : options).map((each) => tidy(each.label));
    throw new Refusal(
      `${called(control)} has no option "${shorten(label, 60)}";${optionsText(labels)}`,
    );
  }
  if (option.matches(":disabled")) {
    throw new Refusal(`the option "${tidy(option.label)}" is disabled`);
  }
  beginAction();
  node.focus({ preventScroll: true });
  option.selected = !node.multiple || !option.selected;
  announceEdit(node);
  return true;
}
