// `trim` of docs/spec/grey.md. A ground is `{level, contrast, tolerance}`; the page calls its level
// `b` and its tolerance `t`.

import { areEqual, grid } from "./arrays.mjs";
import { grey } from "./grey.mjs";
import { greatest, least } from "./maths.mjs";
import { exactMeans, rounded, shrink } from "./shrink.mjs";

const median = (levels) => Uint8Array.from(levels).sort()[Math.floor(levels.length / 2)];

const shareOf = (levels, test) =>
  levels.reduce((count, v) => count + Number(test(v)), 0) / levels.length;

const covers = ({ level, tolerance }, v) => Math.abs(v - level) <= tolerance;

/** The levels of the first and last row, and of the first and last column. */
function rimsOf({ shape: [rows, cols], data }) {
  const wholeRow = (row) => Array.from({ length: cols }, (_, col) => data[row * cols + col]);
  const wholeCol = (col) => Array.from({ length: rows }, (_, row) => data[row * cols + col]);
  return [wholeRow(0), wholeRow(rows - 1), wholeCol(0), wholeCol(cols - 1)];
}

/** TRIM-1 to TRIM-3: the image's ground, or null if it has none. */
function groundOf(image) {
  const rims = rimsOf(image);
  const [top, bottom, left, right] = rims;
  const border = rims.flat();
  const level = median([top[0], top.at(-1), bottom[0], bottom.at(-1), median(border)]);
  const contrast = Math.max(greatest(image.data) - level, level - least(image.data));

  const differences = (rim) => rim.map((v, i) => (i === 0 ? 0 : Math.abs(v - rim[i - 1])));
  const grain = median(rims.flatMap(differences));
  const tolerance = Math.max(Math.floor(contrast / 16), 6 * grain);
  const ground = { level, contrast, tolerance };

  const isCovered = (v) => covers(ground, v);
  const isPlain = (v) => isCovered(v) || Math.abs(v - level) >= contrast - tolerance;
  const bothCovered = (a, b) => a.every(isCovered) && b.every(isCovered);
  const surrounds =
    bothCovered(top, bottom) || bothCovered(left, right) || shareOf(border, isPlain) >= 7 / 8;
  return 3 * tolerance < contrast && surrounds ? ground : null;
}

/** TRIM-4: the smallest box that holds every pixel not covered. */
function objectOn(ground, { shape: [rows, cols], data }) {
  let [top, bottom, left, right] = [rows, 0, cols, 0];
  for (let row = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++) {
      if (covers(ground, data[row * cols + col])) continue;
      top = Math.min(top, row);
      bottom = Math.max(bottom, row);
      left = Math.min(left, col);
      right = Math.max(right, col);
    }
  }
  const shape = [bottom - top + 1, right - left + 1];
  return grid("uint8", shape, (row, col) => data[(top + row) * cols + left + col]);
}

/** TRIM-5: the levels of the object's pixels that are away from its frame and from the ground. */
function bodyOf({ shape: [rows, cols], data }, isGround) {
  const [top, left] = [Math.ceil(rows / 16), Math.ceil(cols / 16)];
  const withNeighbours = [0, -1, 1, -cols, cols];
  const body = new Uint8Array(data.length);
  let count = 0;
  for (let row = top; row < rows - top; row++) {
    for (let col = left; col < cols - left; col++) {
      const i = row * cols + col;
      if (!withNeighbours.some((step) => isGround(data[i + step]))) body[count++] = data[i];
    }
  }
  return body.subarray(0, count);
}

/** TRIM-5 */
function isPhotograph(object, { level, contrast }) {
  const u = Math.floor(contrast / 16);
  const isGround = (v) => Math.abs(v - level) <= u;
  const unfilled = shareOf(rimsOf(object).flat(), isGround);
  if (unfilled >= 1 / 4) return false;
  const body = bodyOf(object, isGround);
  if (body.length === 0) return false;
  const typical = median(body);
  const varied = shareOf(body, (v) => Math.abs(v - typical) > 2 * u);
  return varied > (unfilled < 1 / 8 ? 1 / 32 : 1 / 4);
}

/** TRIM-6 */
const margin = (n) => 2 + Math.floor(n / 16);

/** TRIM-6: exact means, with a margin of this level all round. */
function padded({ sums, divisor }, level) {
  const [rows, cols] = sums.shape;
  const width = margin(Math.max(rows, cols));
  const isInside = (row, col) => row >= 0 && row < rows && col >= 0 && col < cols;
  const sumAt = (row, col) => (isInside(row, col) ? sums.data[row * cols + col] : level * divisor);
  const shape = [rows + 2 * width, cols + 2 * width];
  return { sums: grid("int64", shape, (row, col) => sumAt(row - width, col - width)), divisor };
}

/** TRIM-1 to TRIM-6 */
function trimOnce(image, longest) {
  const ground = groundOf(image);
  if (ground === null) return shrink(image, longest);
  const object = objectOn(ground, image);
  const room = longest - 2 * margin(longest);
  if (room < 1 || isPhotograph(object, ground)) return shrink(grey(object), longest);
  return rounded(padded(exactMeans(object, room), ground.level), object);
}

/** TRIM-7 */
export function trim(image, longest) {
  const trimmed = trimOnce(image, longest);
  return areEqual(trimmed, image) ? image : trim(trimmed, longest);
}
