// What controls are called.

const LONGEST_NAME = 200;
const LONGEST_HIDDEN_NAME = 80;
const ICON_CLASS = /(?:^|\s)(?:[a-z]*-?icon|fa[srb]?|bi|mdi|ti|ri|lucide|feather)[-_]{1,2}(?!(?:solid|regular|fw|lg|sm|\dx|button|btn)\b)([\w-]+)/;
const DEFAULT_CAPTIONS = { submit: "Submit", reset: "Reset" };

const words = (identifier) =>
  tidy(identifier.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.[\]]+/g, " "));
const fileStem = (url) => url?.match(/^(?!.*data:).*?([\w-]+)\.(?:png|svg|gif|jpe?g|webp)/)?.[1];

function labelledBy(element) {
  const labels = element.ariaLabelledByElements?.filter((label) => label !== element);
  return labels ? tidy(labels.map((label) => label.textContent).join(" ")) : "";
}

const ariaName = (element) =>
  shorten(labelledBy(element) || tidy(element.ariaLabel), LONGEST_HIDDEN_NAME);

const tooltip = (element) =>
  tidy(
    element.getAttribute("title") ??
      element.getAttribute("data-tooltip") ??
      element.getAttribute("data-original-title"),
  );

/** The best that the page offers for a control with no words of its own. */
function iconName(element, style) {
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 8)];
  const first = (read) => parts.values().map(read).find(Boolean);
  const stated =
    first((part) => ariaName(part) || tidy(part.getAttribute("alt")) || tooltip(part)) ||
    (element.matches("select, textarea") ? "" : tidy(element.textContent));
  if (stated) return stated;
  const hinted = first(
    (part) =>
      part.getAttribute("data-icon") ??
      part.getAttribute("class")?.match(ICON_CLASS)?.[1] ??
      (part.localName === "use" ? part.href.baseVal.split("#")[1] : fileStem(part.getAttribute("src"))),
  );
  const drawn = getComputedStyle(element, "::before").content.match(/^"(.*)"$/)?.[1];
  return tidy(drawn) || words(hinted ?? fileStem(style.content) ?? fileStem(style.backgroundImage) ?? "");
}

const identifierName = (element) =>
  words(element.getAttribute("name") || element.id || element.getAttribute("class") || "");

/** The name of a button, link or the like, given the text that it shows. */
function captionName({ node, style }, shown) {
  if (node.localName === "input") shown = tidy(node.value) || DEFAULT_CAPTIONS[node.type] || "";
  const stated = ariaName(node);
  const wordy = shown.length > 1 && LETTER.test(shown);
  if (stated && (!wordy || folded(stated).includes(folded(shown)))) return stated;
  if (shown) return /[\p{L}\d]/u.test(shown) ? shown : tooltip(node) || shown;
  const icon = iconName(node, style);
  if (icon) return shorten(icon, LONGEST_HIDDEN_NAME);
  const colour = parseColour(style.backgroundColor);
  const fallback = identifierName(node) || tidy(node.getAttribute("href")?.replace(/^(#|javascript:.*)/, ""));
  return shorten(`${isVivid(colour) ? colourName(colour) : ""} ${fallback}`.trim(), 40);
}

/** The name of a field or toggle. The text of its labels is moved into the name. */
function fieldName(control, walk) {
  const { node } = control;
  const labels = walk.labels.get(node) ?? [];
  const pieces = labels.flatMap((label) => piecesOf(label, walk).filter((piece) => !piece.owner));
  const shown = joinPieces(pieces);
  if (shown && shown.length <= LONGEST_NAME) {
    for (const piece of pieces) piece.owner = control;
    return shown.replace(/\s*:$/, "");
  }
  const hiddenLabel = !labels.length && node.labels?.[0]?.contains(node) ? "" : node.labels?.[0]?.textContent;
  return shorten(
    ariaName(node) ||
      (node.options ? "" : tidy(hiddenLabel)) ||
      neighbourText(control, walk, true) ||
      tidy(node.getAttribute("placeholder") ?? node.getAttribute("data-placeholder")) ||
      tooltip(node) ||
      neighbourText(control, walk, false) ||
      identifierName(node),
    LONGEST_HIDDEN_NAME,
  );
}

/** The short text that serves an unlabelled field as a label: beside it, or else just above it. */
function neighbourText(control, { items }, beside) {
  const step = TOGGLE_ROLES.has(control.role) && beside ? 1 : -1;
  let index = control.scope.start + step;
  while (items[index]?.kind === "mark" || (items[index]?.kind === "control" && !items[index].role)) {
    index += step;
  }
  const piece = items[index];
  if (piece?.kind !== "text" || piece.owner || piece.text.length > 40 || !/[\p{L}\d]/u.test(piece.text)) return "";
  const gap = control.box.top - piece.box.bottom;
  const close = beside ? gap < -2 && piece.box.top < control.box.bottom && piece.box.top > control.box.top - 20 : gap < 30;
  return close ? piece.text.replace(/\s*:$/, "") : "";
}

/** What a shape in a drawing looks like. */
function shapeName({ node, style, box }, shown) {
  const colour = colourName(parseColour(style.fill)) || colourName(parseColour(style.stroke));
  const title = ariaName(node) || tidy(node.querySelector("title")?.textContent);
  const square = Math.abs(box.right - box.left - (box.bottom - box.top)) < 1;
  const kinds = {
    rect: square ? "square" : "rectangle",
    polygon: node.points?.length === 3 ? "triangle" : "polygon",
    text: `text ${shown}`,
  };
  return shorten(title, LONGEST_HIDDEN_NAME) || `${colour} ${kinds[node.localName] ?? node.localName}`.trim();
}
