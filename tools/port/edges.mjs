// docs/spec/edges.md

import { grid, mapped, zeros } from "./arrays.mjs";
import { clamp, greatest } from "./maths.mjs";

/** EDGE-1: Sobel's operator, with coordinates clamped to the image. */
export function gradient({ shape, data }) {
  const [rows, cols] = shape;
  const at = (r, c) => data[clamp(r, 0, rows - 1) * cols + clamp(c, 0, cols - 1)];
  const alongRow = (r, c) => at(r, c - 1) + 2 * at(r, c) + at(r, c + 1);
  const alongCol = (r, c) => at(r - 1, c) + 2 * at(r, c) + at(r + 1, c);
  return {
    d_row: grid("int16", shape, (r, c) => alongRow(r + 1, c) - alongRow(r - 1, c)),
    d_col: grid("int16", shape, (r, c) => alongCol(r, c + 1) - alongCol(r, c - 1)),
  };
}

/** EDGE-2: every pixel's G², flat. */
const squaredMagnitudes = ({ d_row, d_col }) =>
  mapped("int32", d_row, (down, i) => down * down + d_col.data[i] * d_col.data[i]).data;

/** EDGE-4: whether the greatest gradient is over 6 times the median one. */
function peakStandsOut(squared) {
  const peak = greatest(squared);
  const quiet = squared.reduce((count, value) => count + Number(36 * value < peak), 0);
  return quiet > squared.length / 2;
}

/** EDGE-4 */
function isOutline(squared) {
  const peak = greatest(squared);
  return peak >= 192 ** 2 || (peak >= 60 ** 2 && peakStandsOut(squared));
}

/** EDGE-4's two tests, for an image. */
export const standsOut = (image) => peakStandsOut(squaredMagnitudes(gradient(image)));
export const hasOutline = (image) => isOutline(squaredMagnitudes(gradient(image)));

/** EDGE-2 to EDGE-5: each pixel's weight as an edge, in halves. */
export function strongEdges({ d_row, d_col }, c, thin) {
  const [rows, cols] = d_row.shape;
  const squared = squaredMagnitudes({ d_row, d_col });
  if (!isOutline(squared)) return zeros("uint8", d_row.shape);
  const threshold = Math.round(1000 * c) ** 2 * greatest(squared);
  const isStrong = (i) => squared[i] > 0 && 1000 ** 2 * squared[i] >= threshold; // EDGE-3
  const at = (row, col) =>
    row >= 0 && row < rows && col >= 0 && col < cols ? squared[row * cols + col] : 0;

  return grid("uint8", d_row.shape, (row, col, i) => {
    if (!isStrong(i)) return 0;
    if (!thin) return 2;
    const steepness = Math.abs(d_row.data[i]) - Math.abs(d_col.data[i]); // EDGE-5
    return Math.max(
      steepness >= 0 ? crest(squared[i], at(row - 1, col), at(row + 1, col)) : 0,
      steepness <= 0 ? crest(squared[i], at(row, col - 1), at(row, col + 1)) : 0,
    );
  });
}

/** EDGE-5: 0 if either neighbour is greater, and otherwise the number that are less. */
function crest(own, before, after) {
  return before > own || after > own ? 0 : Number(before < own) + Number(after < own);
}

/** EDGE-1 to EDGE-5: `{d_row, d_col, halves}`. */
export function edges(image, c, thin) {
  const slopes = gradient(image);
  return { ...slopes, halves: strongEdges(slopes, c, thin) };
}
