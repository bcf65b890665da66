// What a walk makes of elements with no text nodes to read: frames, images, icons and CSS content.

const SMALLEST_FRAME_PX = 8;

const isDrawn = ({ box, bounds, style, opacity }) =>
  opacity > FAINTEST && meets(box, bounds.reach) && style.visibility === "visible";

const holdsPage = (object) => object.contentWindow && object.contentDocument?.body !== null;

function addGenerated(scope, part, walk) {
  const text = generatedPart(scope.node, part);
  if (text && isLegible(scope) && isDrawn(scope)) addPiece(` ${text} `, scope, scope.box, walk);
}

function addEmbedded(scope, tag, walk) {
  if (!isDrawn(scope)) return;
  if (tag === "iframe" || tag === "frame" || tag === "object") {
    if (Math.min(scope.node.clientWidth, scope.node.clientHeight) < SMALLEST_FRAME_PX) return;
    walk.gap = LINE;
    add(walk, "frame", scope, "");
    walk.gap = LINE;
  } else if (tag === "img" && !scope.within && scope.box.bottom - scope.box.top >= 8) {
    const described = shorten(tidy(scope.node.alt) || tooltip(scope.node), LONGEST_HIDDEN_NAME);
    if (described) addMark(walk, scope, `(image: ${described})`);
    if (scope.node.useMap) addMapAreas(scope, walk);
  }
}

/** An empty element may be an icon that is yet to load, or a patch of colour with a meaning. */
function inspectEmpty(scope, tag, walk) {
  const { node, box, style } = scope;
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  if (!width || !height) {
    const source =
      tag === "img"
        ? !node.complete && node.loading !== "lazy" && node.src
        : style.content.match(/^url\("(.*)"\)/)?.[1];
    if (source && box.top < walk.near.bottom) walk.unloaded.push(source);
  }
  if (Math.min(width, height) < 8 || scope.drawing || scope.within) return;
  if (scope.role === "img" && ariaName(node) && isDrawn(scope))
    return addMark(walk, scope, `(image: ${ariaName(node)})`);
  const small = Math.max(width, height) <= 64;
  const icon = small && node.getAttribute("class")?.match(ICON_CLASS)?.[1];
  if (icon) return addLoneIcon(scope, icon, walk);
  const generated = node.firstChild || scope.display === "table-cell" ? "" : generatedText(node);
  if (generated && isLegible(scope) && isDrawn(scope)) return addPiece(generated, scope, box, walk);
  if (!small) return;
  const colour = parseColour(scope.style.backgroundColor);
  if (isVivid(colour) && isDrawn(scope)) addMark(walk, scope, `(${colourName(colour)} box)`);
}

/** An icon beside words decorates them; alone, as a tick in a cell or a row of stars, it informs. */
function addLoneIcon(scope, icon, walk) {
  const { node, parent } = scope;
  if ((parent.wordy ??= Boolean(parent.node.textContent.trim())) || !isDrawn(scope)) return;
  const name = (node.attributes.length > 1 && (ariaName(node) || tooltip(node))) || words(icon);
  const look = `${colourName(parseColour(scope.style.color))} ${name}`;
  const last = walk.items.at(-1);
  if (last?.look === look && last.scope.parent === scope.parent)
    last.text = `(${++last.count} × ${look})`;
  else Object.assign(addMark(walk, scope, `(${look})`), { look, count: 1 });
}
