// docs/spec/dogrsa.md

import { mapped } from "./arrays.mjs";
import { edges } from "./edges.mjs";
import { total } from "./maths.mjs";

/** DOGRSA-8: counts in `bins` bins, between the rising `limitAt(k)` for k = 1 … bins − 1. */
class Histogram {
  constructor(bins, limitAt) {
    this.counts = new Array(bins).fill(0);
    this.limits = Array.from({ length: bins - 1 }, (_, i) => limitAt(i + 1));
  }

  /** A value on a limit is shared by both sides. */
  add(value, weight = 1) {
    let below = 0; // limits < value
    while (below < this.limits.length && this.limits[below] < value) below++;
    let upTo = below; // limits ≤ value
    while (upTo < this.limits.length && this.limits[upTo] === value) upTo++;
    this.counts[below] += weight / 2;
    this.counts[upTo] += weight / 2;
  }

  /** Half of a pixel has each sign: DOGRSA-5 with `right = 0`, and DOGRSA-7 with `run = 0`. */
  addBothSigns(value) {
    this.add(value, 0.5);
    this.add(-value, 0.5);
  }
}

/** DOGRSA-7: the counts of the angles `tan⁻¹(rise / run)`. */
function angleCounts(rises, runs, bins) {
  const tangent = (k) => Math.tan((Math.PI * k) / bins - Math.PI / 2);
  const histogram = new Histogram(bins, (k) => Math.round(65536 * tangent(k)) / 65536);
  runs.forEach((run, i) => {
    if (run === 0) histogram.addBothSigns(Infinity);
    else histogram.add(rises[i] / run);
  });
  return histogram.counts;
}

/** DOGRSA-4, DOGRSA-5: the counts of the signed radii of the offsets. */
function radiusCounts(downs, rights, bins) {
  const radii = downs.map((down, i) =>
    Math.floor((Math.floor(Math.sqrt(down ** 2 + rights[i] ** 2)) + 1) / 2),
  );
  const sum = total(radii);
  const histogram = new Histogram(bins, (k) => (2 * sum * (2 * k - bins)) / (radii.length * bins));
  rights.forEach((right, i) => {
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
  const pixels = mapped("int32", halves, (_, i) => i).data.filter((i) => halves.data[i] !== 0);
  if (pixels.length === 0) return new Array(orientations + radii + slopes).fill(0);
  const downs = centred(pixels.map((i) => Math.floor(i / cols)));
  const rights = centred(pixels.map((i) => i % cols));
  const atEdges = ({ data }) => pixels.map((i) => data[i]);
  return [
    ...angleCounts(atEdges(d_row), atEdges(d_col), orientations), // DOGRSA-2
    ...radiusCounts(downs, rights, radii),
    ...angleCounts(downs, rights, slopes), // DOGRSA-6
  ].map((count) => count / pixels.length);
}

/** DOGRSA-1 */
export const dogrsa = (image, { c, ...bins }) => signature(edges(image, c, false), bins);
