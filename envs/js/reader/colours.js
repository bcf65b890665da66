// Reading CSS colours, telling them apart and naming them.

const HUES = [
  [15, "red"],
  [45, "orange"],
  [70, "yellow"],
  [165, "green"],
  [195, "cyan"],
  [255, "blue"],
  [290, "purple"],
  [335, "magenta"],
  [361, "red"],
];
const WHITE = [255, 255, 255, 1];
const parsedColours = new Map();

/** Red, green and blue up to 255, and alpha up to 1. */
function parseColour(css) {
  if (!parsedColours.has(css)) {
    if (parsedColours.size > 1000) parsedColours.clear();
    parsedColours.set(css, css.startsWith("rgb") ? readRgb(css) : paintColour(css));
  }
  return parsedColours.get(css);
}

function readRgb(css) {
  const [red, green, blue, alpha = 1] = css.match(/[\d.]+/g).map(Number);
  return [red, green, blue, alpha];
}

function paintColour(css) {
  if (css === "none") return [0, 0, 0, 0];
  const brush = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  brush.fillStyle = css;
  brush.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = brush.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

const blend = (top, below) =>
  top[3] ? [0, 1, 2].map((i) => top[i] * top[3] + below[i] * (1 - top[3])).concat(1) : below;

function blendsIn(colour, background) {
  const gap = (i) => Math.abs(colour[i] - background[i]);
  return Math.max(gap(0), gap(1), gap(2)) * colour[3] < 14;
}

const isVivid = ([red, green, blue, alpha]) =>
  alpha > 0.5 && Math.max(red, green, blue) - Math.min(red, green, blue) > 30;

function colourName(colour) {
  const [red, green, blue, alpha] = colour;
  if (alpha < 0.1) return "";
  const high = Math.max(red, green, blue);
  const low = Math.min(red, green, blue);
  if (high - low <= 30) return high < 50 ? "black" : low > 230 ? "white" : "grey";
  const sector =
    high === red
      ? (green - blue) / (high - low) + 6
      : high === green
        ? (blue - red) / (high - low) + 2
        : (red - green) / (high - low) + 4;
  const name = HUES.find(([limit]) => (sector % 6) * 60 < limit)[1];
  if (low > 150 && (name === "red" || name === "magenta")) return "pink";
  const darker = { orange: "brown", yellow: "olive", cyan: "teal", magenta: "purple" };
  return (high < 170 && darker[name]) || name;
}
