// docs/spec/torque.md. A window is `{height, width, diagonal}`.

import { grid, mapped, slices, zeros } from "./arrays.mjs";
import { edges } from "./edges.mjs";
import { clamp } from "./maths.mjs";

const half = (side) => Math.floor(side / 2);

/** FORCE-1 to FORCE-3: each edge pixel's gradient turned by a quarter, with unit length 64. */
export function forces({ d_row, d_col, halves }, soft) {
  const force = zeros("int8", [2, ...halves.shape]);
  const [fRow, fCol] = slices(force);
  halves.data.forEach((weight, i) => {
    if (weight === 0) return;
    const length = Math.sqrt(d_row.data[i] ** 2 + d_col.data[i] ** 2 + soft ** 2);
    fRow[i] = Math.round((32 * weight * d_col.data[i]) / length);
    fCol[i] = Math.round((-32 * weight * d_row.data[i]) / length);
  });
  return force;
}

/** TORQUE-6: the forces that every chain starts from. Only a stored method sets `soft`. */
export const imageForces = (image, { c, thin, soft = 0 }) => forces(edges(image, c, thin), soft);

/**
 * TORQUE-1, TORQUE-2, TORQUE-5: an integral image of `valueAt(row, col, flatIndex)`. Returns the
 * function `(row, col, window)` that totals a window centred anywhere, in the image or not.
 */
function integralImage([rows, cols], diagonal, valueAt) {
  // Windows are upright in (u, v). Adding `cols - 1` keeps v from being negative.
  const toU = (row, col) => (diagonal ? row + col : row);
  const toV = (row, col) => (diagonal ? row - col + cols - 1 : col);
  const [us, vs] = diagonal ? [rows + cols - 1, rows + cols - 1] : [rows, cols];
  const stride = vs + 1;
  const table = new Float64Array((us + 1) * stride); // at (u, v), the total before both
  for (let row = 0, i = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++, i++) {
      table[(toU(row, col) + 1) * stride + toV(row, col) + 1] = valueAt(row, col, i);
    }
  }
  for (let u = 1; u <= us; u++) {
    for (let v = 1, line = 0; v <= vs; v++) {
      line += table[u * stride + v];
      table[u * stride + v] = line + table[(u - 1) * stride + v];
    }
  }
  return (row, col, { height, width }) => {
    const u = toU(row, col);
    const v = toV(row, col);
    const top = clamp(u - half(height), 0, us) * stride;
    const bottom = clamp(u + half(height) + 1, 0, us) * stride;
    const left = clamp(v - half(width), 0, vs);
    const right = clamp(v + half(width) + 1, 0, vs);
    return table[bottom + right] - table[bottom + left] - table[top + right] + table[top + left];
  };
}

/** TORQUE-5 for both kinds of window. Each table is built when it is first needed. */
export function windowTotals(shape, valueAt) {
  let upright, diagonal;
  return (row, col, window) =>
    window.diagonal
      ? (diagonal ??= integralImage(shape, true, valueAt))(row, col, window)
      : (upright ??= integralImage(shape, false, valueAt))(row, col, window);
}

/** TORQUE-3 by TORQUE-5: the function `(row, col, window)` that gives a window's sum. */
export function windowSums(force) {
  const shape = force.shape.slice(1);
  const [fRow, fCol] = slices(force);
  const moment = windowTotals(shape, (row, col, i) => row * fCol[i] - col * fRow[i]);
  const down = windowTotals(shape, (row, col, i) => fRow[i]);
  const right = windowTotals(shape, (row, col, i) => fCol[i]);
  return (row, col, window) =>
    moment(row, col, window) - row * right(row, col, window) + col * down(row, col, window);
}

/** TORQUE-3: the sum with the centre at each pixel. */
export function torqueSums(force, window) {
  const sumAt = windowSums(force);
  return grid("int64", force.shape.slice(1), (row, col) => sumAt(row, col, window));
}

/** TORQUE-4: the number of pixels in a window. */
export function area({ height, width, diagonal }) {
  if (!diagonal) return height * width;
  return (height * width + ((half(height) + half(width)) % 2 === 0 ? 1 : -1)) / 2;
}

/** TORQUE-4: one sum as a torque. */
export const torqueOf = (sum, window) => sum / (128 * area(window));

/** TORQUE-4: a map of sums as torques. */
export const normalise = (sums, window) => mapped("float64", sums, (sum) => torqueOf(sum, window));

/** TORQUE-6 */
export const torqueMap = (force, window) => normalise(torqueSums(force, window), window);
