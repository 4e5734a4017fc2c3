// docs/spec/coding.md, from LLC on. A point's code is `{words, weights}`.

import { nearest } from "./codebook.mjs";
import { addScaled, dot, scaleToLengthOne, solve, total } from "./maths.mjs";

/** LLC-2, LLC-3: one point's weights for the centres that `words` names. */
export function llcWeights(point, centres, words, regulariser) {
  const z = Array.from(words, (word) => {
    const offset = new Float64Array(centres[word]);
    addScaled(offset, -1, point);
    return offset;
  });
  const C = z.map((a) => z.map((b) => dot(a, b)));
  const trace = total(C.map((row, i) => row[i]));
  if (trace === 0) return z.map(() => 1 / z.length);
  C.forEach((row, i) => (row[i] += regulariser * trace));
  const w = solve(C, z.map(() => 1));
  const sum = total(w);
  return w.map((weight) => weight / sum);
}

/** LLC-1: `{words, weights}`, with a row of each for each point. */
export function llc(points, centres, neighbours, regulariser) {
  const count = Math.min(neighbours, centres.length);
  const words = points.map((point) => nearest(point, centres, count));
  const weights = points.map((point, i) => llcWeights(point, centres, words[i], regulariser));
  return { words, weights, count };
}

/** SPM-1 along one side */
const cellOf = (pixel, side, g) => Math.floor(((2 * pixel + 1) * g) / (2 * side));

/** SPM-1 to SPM-3. `places` holds each point's `{row, col}`. */
export function spm({ words, weights }, places, [rows, cols], size, grids) {
  const pooled = new Float64Array(size * total(grids.map((g) => g * g)));
  let firstCell = 0;
  for (const g of grids) {
    places.forEach(({ row, col }, i) => {
      const cell = firstCell + cellOf(row, rows, g) * g + cellOf(col, cols, g);
      words[i].forEach((word, j) => {
        pooled[cell * size + word] = Math.max(pooled[cell * size + word], weights[i][j]);
      });
    });
    firstCell += g * g;
  }
  return scaleToLengthOne(pooled);
}
