// docs/spec/matching.md. Vectors, and the rows of a model, are flat.

import { addScaled, dot, greatest } from "./maths.mjs";

/** SVM-1, SVM-2: one class's row of the model. `xs` end with the bias, and `ys` are ±1. */
function oneAgainstRest(xs, ys, order, regulariser, bias) {
  const w = new Float64Array(xs[0].length);
  const mean = new Float64Array(w.length);
  const skipped = Math.floor(order.length / 2);
  order.forEach((visited, step) => {
    const t = step + 1;
    const [x, y] = [xs[visited], ys[visited]];
    const insideMargin = y * dot(w, x) < 1;
    for (let i = 0; i < w.length; i++) w[i] *= 1 - 1 / t;
    if (insideMargin) addScaled(w, y / (regulariser * t), x);
    if (t > skipped) addScaled(mean, 1 / (order.length - skipped), w);
  });
  mean[mean.length - 1] *= bias;
  return mean;
}

/** SVM-1, SVM-2: a row for each class. */
export function pegasos(vectors, labels, order, regulariser, bias) {
  const xs = vectors.map((vector) => Float64Array.from([...vector, bias]));
  return Array.from({ length: greatest(labels) + 1 }, (_, own) => {
    const ys = Array.from(labels, (label) => (label === own ? 1 : -1));
    return oneAgainstRest(xs, ys, order, regulariser, bias);
  });
}

/** SVM-3: one vector's score for each class. */
export const svmScores = (vector, model) => model.map((row) => dot(vector, row) + row.at(-1));

/** HIK-1, HIK-2: the distance from a query to one stored histogram. */
export function intersectionDistance(query, stored) {
  let shared = 0;
  let whole = 0;
  for (let i = 0; i < stored.length; i++) {
    shared += Math.min(query[i], stored[i]);
    whole += stored[i];
  }
  return whole === 0 ? 1 : 1 - shared / whole;
}

/** An integer key, which the file spells `{"number": "…"}` if it is beyond 2^53. */
const integerOf = (key) => BigInt(key.number ?? key);

/** SEARCH-1 for two keys. UTF-8 sorts by code point, which JavaScript's own UTF-16 does not. */
function compareKeys(a, b) {
  const [aIsText, bIsText] = [typeof a === "string", typeof b === "string"];
  if (aIsText !== bIsText) return aIsText ? 1 : -1;
  if (aIsText) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return Number(integerOf(a) - integerOf(b));
}

/** SEARCH-1: `{key, distance}` matches, best first. */
export const ranked = (matches) =>
  matches.toSorted((a, b) => a.distance - b.distance || compareKeys(a.key, b.key));
