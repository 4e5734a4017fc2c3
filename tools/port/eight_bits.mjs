// docs/spec/grey.md, as far as making samples of any type 8 bits. A plane is one channel, as a
// `(rows, cols)` array.

import { grid, mapped } from "./arrays.mjs";
import { standsOut } from "./edges.mjs";
import { clamp, greatest, indexOfGreatest, least, rescale } from "./maths.mjs";

/** A picture is faint if it spans fewer levels than this. */
export const FAINT = 64;

const INTEGER_SCALES = [[0, 255], [-128, 127], [0, 65535], [-32768, 32767]];
const OPAQUE_ALPHAS = [1, 255, 1023, 4095, 16383, 65535];

const rescaled = (planes, black, white, top) =>
  planes.map((plane) => mapped("uint8", plane, (v) => rescale(v, black, white, top)));

/** GREY-5 */
function stretched(planes, low, high) {
  const full = rescaled(planes, low, high, 255);
  return full.some(standsOut) ? full : rescaled(planes, low, high, 64);
}

/** GREY-1: the colour planes, all together. */
function colourBytes(planes) {
  const { dtype } = planes[0];
  if (dtype === "uint8") return planes;
  if (dtype === "bool") return rescaled(planes, 0, 1, 255);

  const isFloat = dtype.startsWith("float");
  const low = least(planes.map(({ data }) => least(data)));
  const high = greatest(planes.map(({ data }) => greatest(data)));
  const isFlat = high - low <= (isFloat ? Math.abs(high) / 2 ** 20 : 0);
  const fits = ([black, white]) => Math.max(black - low, high - white) < (white - black) / 255 / 2;
  const scale = (isFloat ? [[0, 1], ...INTEGER_SCALES] : INTEGER_SCALES).find(fits);

  if (scale !== undefined) {
    const [black, white] = scale;
    const inLevels = (v) => (v * 255) / (white - black);
    const isWhole = (v) => Math.abs(inLevels(v) - Math.round(inLevels(v))) <= (isFloat ? 1 / 8 : 0);
    const span = inLevels(high - low);
    const wasEightBit = () =>
      low >= 0 && span >= 0.5 && planes.every(({ data }) => data.every(isWhole));
    if (span >= FAINT || isFlat || wasEightBit()) return rescaled(planes, black, white, 255);
  }
  if (isFlat) return planes.map((plane) => mapped("uint8", plane, () => 0));
  return stretched(planes, low, high);
}

/** GREY-3: alpha as 8 bits. */
function alphaBytes(alpha) {
  if (alpha.dtype === "uint8") return alpha;
  const most = greatest(alpha.data);
  const opaque = OPAQUE_ALPHAS.find((limit) => most < limit + 0.5) ?? most;
  return mapped("uint8", alpha, (A) => rescale(clamp(A, 0, opaque), 0, opaque, 255));
}

/** GREY-3: colour planes in which the transparent pixels repeat the most opaque one. */
function withoutHiddenColour(planes, alpha) {
  const mostOpaque = indexOfGreatest(alpha.data);
  return planes.map((plane) =>
    mapped(plane.dtype, plane, (v, i) => (alpha.data[i] > 0 ? v : plane.data[mostOpaque])),
  );
}

/** GREY-1, GREY-3, GREY-5: one or three 8-bit planes of `colours`, and perhaps one of `alpha`. */
export function eightBits({ dtype, shape: [rows, cols, channels = 1], data }) {
  const planes = Array.from({ length: channels }, (_, channel) =>
    grid(dtype, [rows, cols], (row, col, i) => data[i * channels + channel]),
  );
  if (channels < 4) return { colours: colourBytes(planes) };
  const alpha = planes.pop();
  return { colours: colourBytes(withoutHiddenColour(planes, alpha)), alpha: alphaBytes(alpha) };
}
