// docs/spec/coding.md, as far as k-means. Points and centres are lists of flat vectors.

import { addScaled, indexOfGreatest } from "./maths.mjs";

const square = (x) => x * x;

/**
 * The squared distance from a point to each of `others`. Subtracting before squaring keeps it
 * accurate far from the origin, as NEAR-1 asks. A model spends most of its time here, and four sums
 * side by side take half as long as one after another.
 */
function squaredDistances(point, others) {
  const distances = new Float64Array(others.length + 3); // the last four may overhang
  for (let j = 0; j < others.length; j += 4) {
    const a = others[j], b = others[j + 1] ?? a, c = others[j + 2] ?? a, d = others[j + 3] ?? a;
    let toA = 0, toB = 0, toC = 0, toD = 0;
    for (let i = 0; i < point.length; i++) {
      const x = point[i];
      toA += square(x - a[i]);
      toB += square(x - b[i]);
      toC += square(x - c[i]);
      toD += square(x - d[i]);
    }
    distances[j] = toA;
    distances[j + 1] = toB;
    distances[j + 2] = toC;
    distances[j + 3] = toD;
  }
  return distances.subarray(0, others.length);
}

/** NEAR-1 for one point: the words of the `count` nearest centres, nearest first. */
export function nearest(point, centres, count) {
  const distances = squaredDistances(point, centres);
  return Array.from({ length: count }, () => {
    let word = 0;
    for (let j = 1; j < distances.length; j++) if (distances[j] < distances[word]) word = j;
    distances[word] = Infinity; // so that it is not named twice
    return word;
  });
}

/** KMEANS-1: the mean of each word's points, or null for a word with none. */
function means(points, words, k) {
  const sums = Array.from({ length: k }, () => new Float64Array(points[0].length));
  const counts = new Int32Array(k);
  points.forEach((point, i) => {
    addScaled(sums[words[i]], 1, point);
    counts[words[i]]++;
  });
  return sums.map((sum, word) => (counts[word] ? sum.map((value) => value / counts[word]) : null));
}

/** KMEANS-1, KMEANS-2 */
export function updateCentres(points, words, k) {
  const centres = means(points, words, k);
  let errors = points.map((point, i) => squaredDistances(point, [centres[words[i]]])[0]);
  for (let word = 0; word < k; word++) {
    if (centres[word] !== null) continue;
    centres[word] = points[indexOfGreatest(errors)];
    const distances = squaredDistances(centres[word], points);
    errors = errors.map((error, i) => Math.min(error, distances[i]));
  }
  return centres;
}

/** KMEANS-3 */
export function lloyd(points, centres) {
  const words = points.map((point) => nearest(point, centres, 1)[0]);
  return updateCentres(points, words, centres.length);
}
