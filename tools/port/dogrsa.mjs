// docs/spec/dogrsa.md, and Eq. 9 from docs/spec/matching.md.

import { total } from "./arrays.mjs";
import { edges } from "./edges.mjs";

/** DOGRSA-8: counts in `bins` bins, which `limitAt(k)` separates for k = 1 … bins − 1. */
class Histogram {
  constructor(bins, limitAt) {
    this.counts = new Array(bins).fill(0);
    this.limits = Array.from({ length: bins - 1 }, (_, i) => limitAt(i + 1));
  }

  /** A value on a limit is shared by both sides. */
  add(value, weight = 1) {
    this.counts[this.limits.filter((limit) => limit < value).length] += weight / 2;
    this.counts[this.limits.filter((limit) => limit <= value).length] += weight / 2;
  }

  /** Half of a pixel has each sign: DOGRSA-5 with `right = 0`, and DOGRSA-7 with `run = 0`. */
  addBothSigns(value) {
    this.add(value, 0.5);
    this.add(-value, 0.5);
  }
}

/** DOGRSA-7: the counts of the angles of `[rise, run]` pairs. */
function angleCounts(pairs, bins) {
  const tangent = (k) => Math.tan((Math.PI * k) / bins - Math.PI / 2);
  const histogram = new Histogram(bins, (k) => Math.round(65536 * tangent(k)) / 65536);
  for (const [rise, run] of pairs) {
    if (run === 0) histogram.addBothSigns(Infinity);
    else histogram.add(rise / run);
  }
  return histogram.counts;
}

/** DOGRSA-4, DOGRSA-5: the counts of the signed radii of `[down, right]` offsets. */
function radiusCounts(offsets, bins) {
  const radii = offsets.map(([down, right]) =>
    Math.floor((Math.floor(Math.sqrt(down ** 2 + right ** 2)) + 1) / 2),
  );
  const sum = total(radii);
  const histogram = new Histogram(bins, (k) => (2 * sum * (2 * k - bins)) / (radii.length * bins));
  offsets.forEach(([, right], i) => {
    if (right === 0) histogram.addBothSigns(radii[i]);
    else histogram.add(right < 0 ? radii[i] : -radii[i]);
  });
  return histogram.counts;
}

/** DOGRSA-3: coordinates less their mean, in half pixels. The mean's ties go to even. */
function centred(coordinates) {
  const mean = (2 * total(coordinates)) / coordinates.length;
  const centre = mean % 1 === 0.5 ? 2 * Math.round(mean / 2) : Math.round(mean);
  return coordinates.map((coordinate) => 2 * coordinate - centre);
}

/** DOGRSA-2 to DOGRSA-9 */
export function signature({ d_row, d_col, halves }, { orientations, radii, slopes }) {
  const cols = halves.shape[1];
  const pixels = [...halves.data.keys()].filter((i) => halves.data[i] !== 0);
  if (pixels.length === 0) return new Array(orientations + radii + slopes).fill(0);
  const downs = centred(pixels.map((i) => Math.floor(i / cols)));
  const rights = centred(pixels.map((i) => i % cols));
  const offsets = downs.map((down, i) => [down, rights[i]]);
  return [
    ...angleCounts(pixels.map((i) => [d_row.data[i], d_col.data[i]]), orientations), // DOGRSA-2
    ...radiusCounts(offsets, radii),
    ...angleCounts(offsets, slopes), // DOGRSA-6
  ].map((count) => count / pixels.length);
}

/** DOGRSA-1 */
export const dogrsa = (image, c, bins) => signature(edges(image, c, false), bins);

/** HIK-1, HIK-2: the distance from a query to one stored histogram. */
export function intersectionDistance(query, stored) {
  const whole = total(stored);
  const shared = total(stored.map((value, i) => Math.min(query[i], value)));
  return whole === 0 ? 1 : 1 - shared / whole;
}
