// "From a picture to its vector", "Extractors" and "Coders" in docs/format.md. A feature is
// `{row, col, descriptor}`.

import { matrix, slices, toColumns, vector } from "./arrays.mjs";
import { llc, spm } from "./coding.mjs";
import { dogrsa } from "./dogrsa.mjs";
import { grey } from "./grey.mjs";
import { scaleToLengthOne } from "./maths.mjs";
import { DESCRIPTOR_LENGTH, mst } from "./mst.mjs";
import { mtp } from "./mtp.mjs";
import { shrink } from "./shrink.mjs";
import { imageForces } from "./torque.mjs";
import { trim } from "./trim.mjs";

/** MODEL-2: each returns its sets of features, and the length `dims` of their descriptors. */
const EXTRACTORS = {
  MtpMst(image, { c, thin, soft, align, ...rules }) {
    const force = imageForces(image, { c, thin, soft });
    const patches = mtp(force, rules);
    const descriptors = mst(force, patches, align).map(scaleToLengthOne);
    const features = patches.map((patch, i) => ({ ...patch, descriptor: descriptors[i] }));
    const bright = features.filter(({ torque }) => torque > 0);
    const dark = features.filter(({ torque }) => torque < 0);
    return { sets: [bright, dark], dims: DESCRIPTOR_LENGTH };
  },
  Dogrsa(image, parameters) {
    const descriptor = dogrsa(image, parameters);
    return { sets: [[{ row: 0, col: 0, descriptor }]], dims: descriptor.length };
  },
};

/** MODEL-3, MODEL-4: each returns its `vector`, and its `words` if it has any. */
const CODERS = {
  Coder: ([signature]) => ({ vector: vector("float64", signature.descriptor) }),
  Llc(features, { words: size, grids, neighbours, regulariser }, centres, shape) {
    const points = features.map(({ descriptor }) => descriptor);
    const codes = llc(points, slices(centres), neighbours, regulariser);
    return {
      words: matrix("int32", codes.count, codes.words),
      vector: vector("float64", spm(codes, features, shape, size, grids)),
    };
  },
};

/** Runs extractors on one image, each only once: the bright and dark channels share theirs. */
function extracting(image) {
  const found = new Map();
  return (extractor) => {
    const key = JSON.stringify(extractor);
    if (!found.has(key)) found.set(key, EXTRACTORS[extractor.type](image, extractor));
    return found.get(key);
  };
}

/** MODEL-1 to MODEL-5: the picture's `vector`, with every step before it, named as in a reply. */
export function encode(picture, method, arrays) {
  const image = (method.trim ? trim : shrink)(grey(picture), method.longest);
  const extract = extracting(image);
  const steps = { image };
  const weighted = method.channels.map(({ features: extractor, part, coder, weight }, n) => {
    const { sets, dims } = extract(extractor);
    const features = sets[part];
    const channel = {
      ...toColumns(features, { row: "int32", col: "int32" }),
      descriptors: matrix("float64", dims, features.map(({ descriptor }) => descriptor)),
      ...CODERS[coder.type](features, coder, arrays[`channel${n}.centres`], image.shape),
    };
    for (const [name, result] of Object.entries(channel)) steps[`channel${n}.${name}`] = result;
    return Array.from(channel.vector.data, (value) => weight * value);
  });
  const joined = weighted.flat();
  if (method.distance !== "intersection") scaleToLengthOne(joined);
  return { ...steps, vector: vector("float64", joined) };
}
