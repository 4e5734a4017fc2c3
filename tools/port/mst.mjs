// docs/spec/mst.md. A patch is a window with a `row` and a `col`; a descriptor is 363 numbers.

import { slices } from "./arrays.mjs";
import { odd } from "./mtp.mjs";
import { torqueOf, windowSums, windowTotals } from "./torque.mjs";

export const DESCRIPTOR_LENGTH = 363;

/** `[down, right]`, anticlockwise on the screen from the right. */
const DIRECTIONS = [[0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0], [1, 1]];

/** MST-1: a side at each of the three scales. */
const scaledSides = (s) => [
  Math.max(1, Math.min(odd(s / Math.cbrt(2)), s - 2)),
  s,
  Math.max(odd(s * Math.cbrt(2)), s + 2),
];

/** MST-2: rounds halves away from zero. */
const away = (x) => Math.sign(x) * Math.round(Math.abs(x));

/** MST-2: the row and column offsets of sample `k` along a direction. */
function offset({ height, width, diagonal }, [down, right], k) {
  const reach = (side) => (k * Math.max(side, diagonal ? 24 : 16)) / 16;
  if (!diagonal) return [away(down * reach(height)), away(right * reach(width))];
  const u = Math.sign(down + right) * reach(height);
  const v = Math.sign(down - right) * reach(width);
  return [away((u + v) / 2), away((u - v) / 2)];
}

/** MST-1 to MST-3: `[row offset, column offset, height, width]` for each of the 363 values. */
export function samples(window) {
  const widths = scaledSides(window.width);
  const sizes = scaledSides(window.height).map((height, j) => [height, widths[j]]);
  const offsets = DIRECTIONS.flatMap((direction) =>
    Array.from({ length: 15 }, (_, i) => offset(window, direction, i + 1)),
  );
  return [
    ...sizes.flatMap((size) => offsets.map((centre) => [...centre, ...size])),
    ...sizes.map((size) => [0, 0, ...size]),
  ];
}

/** MST-4: the function that gives a patch's heading, or null if it has none. */
function headings(force) {
  const shape = force.shape.slice(1);
  const [fRow, fCol] = slices(force);
  const pulls = (i) => (fRow[i] !== 0 || fCol[i] !== 0 ? 1 : 0);
  const count = windowTotals(shape, (row, col, i) => pulls(i));
  const rowSum = windowTotals(shape, (row, col, i) => pulls(i) * row);
  const colSum = windowTotals(shape, (row, col, i) => pulls(i) * col);
  const lean = (a, b) => (Math.abs(a) > (Math.SQRT2 - 1) * Math.abs(b) ? Math.sign(a) : 0);
  return (patch) => {
    const { row, col } = patch;
    const D = rowSum(row, col, patch) - row * count(row, col, patch);
    const R = colSum(row, col, patch) - col * count(row, col, patch);
    if (D === 0 && R === 0) return null;
    return DIRECTIONS.findIndex(([down, right]) => down === lean(D, R) && right === lean(R, D));
  };
}

/** MST-5: at each scale, direction `d` takes the values of direction `d + h`. */
const shifted = (descriptor, h) =>
  descriptor.map((value, i) =>
    i < 360 ? descriptor[i - (i % 120) + ((i + 15 * h) % 120)] : value,
  );

/** MST-6: the greatest of the eight shifts, compared value by value. */
function greatestShift(descriptor) {
  const greater = (a, b) => {
    const first = a.findIndex((value, i) => value !== b[i]);
    return first < 0 || a[first] > b[first] ? a : b;
  };
  return DIRECTIONS.map((_, h) => shifted(descriptor, h)).reduce(greater);
}

/** MST-4 to MST-6 */
export function aligned(force, patches, descriptors) {
  return patches.map(headings(force)).map((heading, i) =>
    heading === null ? greatestShift(descriptors[i]) : shifted(descriptors[i], heading),
  );
}

/** MST-7: a descriptor for each patch. */
export function mst(force, patches, align) {
  const sumAt = windowSums(force);
  const tables = new Map(); // thousands of patches share each window, and so its samples
  const descriptors = patches.map((patch) => {
    const { row, col, height, width, diagonal } = patch;
    const key = [height, width, diagonal].join();
    if (!tables.has(key)) tables.set(key, samples(patch));
    const descriptor = new Float64Array(DESCRIPTOR_LENGTH);
    tables.get(key).forEach(([down, right, height, width], i) => {
      const window = { height, width, diagonal };
      descriptor[i] = torqueOf(sumAt(row + down, col + right, window), window);
    });
    return descriptor;
  });
  return align ? aligned(force, patches, descriptors) : descriptors;
}
