// docs/spec/models.md, with "A model's answer" and "An index's answer" in docs/format.md.

import { slices, vector } from "./arrays.mjs";
import { intersectionDistance, ranked, svmScores } from "./matching.mjs";
import { dot, greatest, indexOfGreatest, isAllZero, scaleToLengthOne } from "./maths.mjs";
import { encode } from "./method.mjs";
import { openStored } from "./stored.mjs";
import { Unsupported } from "./unsupported.mjs";

const DISTANCES = {
  cosine: (query, stored) => Math.max(1 - dot(query, stored), 0),
  intersection: intersectionDistance,
};

/** MODEL-6: the scores of a picture's vector, and the label that they give. */
function classify(values, { method, classes, no_contours, calibration, unknown }, svm) {
  if (isAllZero(values)) return { scores: [], label: no_contours };
  const x = method.distance === "intersection" ? scaleToLengthOne(values.map(Math.sqrt)) : values;
  const scores = svmScores(x, slices(svm));
  const isUnknown = unknown !== null && greatest(scores) < calibration.threshold;
  return { scores, label: isUnknown ? unknown : classes[indexOfGreatest(scores)] };
}

/** MODEL-1 to MODEL-6 */
export function predict({ path, picture }) {
  const { header, arrays } = openStored(path, "model");
  const steps = encode(picture, header.method, arrays);
  const { scores, label } = classify(steps.vector.data, header, arrays.svm);
  return { ...steps, scores: vector("float64", scores), label };
}

/** MODEL-7, SEARCH-1: every `{key, distance}` that matches a picture's vector, best first. */
function matches(query, { method, keys }, vectors) {
  const distanceTo = DISTANCES[method.distance];
  if (distanceTo === undefined) throw new Unsupported(`${method.distance} is not ported`);
  if (isAllZero(query)) return [];
  const found = slices(vectors).flatMap((stored, i) =>
    isAllZero(stored) ? [] : [{ key: keys[i], distance: distanceTo(query, stored) }],
  );
  return ranked(found);
}

/** MODEL-1 to MODEL-5, and MODEL-7 */
export function search({ path, picture, top }) {
  const { header, arrays } = openStored(path, "index");
  const steps = encode(picture, header.method, arrays);
  const best = matches(steps.vector.data, header, arrays.vectors).slice(0, top);
  const distances = vector("float64", best.map(({ distance }) => distance));
  return { ...steps, keys: best.map(({ key }) => key), distances };
}
