// `shrink` of docs/spec/grey.md. Exact means are `{sums, divisor}`: integers over one divisor.

import { grid, mapped, slices } from "./arrays.mjs";
import { hasOutline, standsOut } from "./edges.mjs";
import { FAINT } from "./eight_bits.mjs";
import { neverLabels, spreadIfDrawn } from "./grey.mjs";
import { addScaled, greatest, least, rescale, span } from "./maths.mjs";

/** SHRINK-1 */
function shrunkShape(shape, longest) {
  const size = Math.max(...shape);
  if (size <= longest) return shape;
  return shape.map((side) => Math.max(1, Math.floor((side * longest) / size + 0.5)));
}

/**
 * SHRINK-2 along one side: the `[old pixel, overlap]` pairs of each new pixel. Overlaps are
 * integers, because an old pixel is taken to be `newSide` long and a new one `oldSide`.
 */
function overlaps(oldSide, newSide) {
  return Array.from({ length: newSide }, (_, pixel) => {
    const start = pixel * oldSide;
    const end = start + oldSide;
    const pairs = [];
    for (let old = Math.floor(start / newSide); old * newSide < end; old++) {
      pairs.push([old, Math.min(end, (old + 1) * newSide) - Math.max(start, old * newSide)]);
    }
    return pairs;
  });
}

/** SHRINK-1, SHRINK-2: sums down the columns, and then along the rows. */
export function exactMeans(image, longest) {
  const [rows, cols] = image.shape;
  const shape = shrunkShape(image.shape, longest);
  const oldRows = slices(image);
  const bands = overlaps(rows, shape[0]).map((pairs) => {
    const band = new Float64Array(cols);
    for (const [old, overlap] of pairs) addScaled(band, overlap, oldRows[old]);
    return band;
  });
  const across = overlaps(cols, shape[1]);
  const sumAt = (row, col) =>
    across[col].reduce((sum, [old, overlap]) => sum + overlap * bands[row][old], 0);
  return { sums: grid("int64", shape, sumAt), divisor: rows * cols };
}

/** SHRINK-2, SHRINK-3: the image for the exact means of the image `old`. */
export function rounded({ sums, divisor }, old) {
  const image = mapped("uint8", sums, (sum) => Math.floor(sum / divisor + 0.5));
  const [low, high] = [least(sums.data), greatest(sums.data)];
  const hasFaded = span(image.data) < FAINT && span(old.data) >= 128 && !hasOutline(image);
  if (hasFaded && low < high) {
    const stretched = mapped("uint8", sums, (sum) => rescale(sum, low, high, 255));
    if (standsOut(stretched)) return stretched;
  }
  return spreadIfDrawn(neverLabels(image));
}

/** SHRINK-1 to SHRINK-3 */
export const shrink = (image, longest) =>
  Math.max(...image.shape) <= longest ? image : rounded(exactMeans(image, longest), image);
