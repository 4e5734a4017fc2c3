// The tables of docs/spec/operations.md. Each entry takes a request's arguments, and returns its
// named results.

import { matrix, slices, toColumns, toRecords, vector } from "./arrays.mjs";
import { lloyd, nearest, updateCentres } from "./codebook.mjs";
import { llc, llcWeights, spm } from "./coding.mjs";
import { dogrsa, signature } from "./dogrsa.mjs";
import { edges, gradient, strongEdges } from "./edges.mjs";
import { grey } from "./grey.mjs";
import { intersectionDistance, pegasos, svmScores } from "./matching.mjs";
import { predict, search } from "./models.mjs";
import { aligned, DESCRIPTOR_LENGTH, mst, samples } from "./mst.mjs";
import { defaultScales, extrema, ladder, lottery, mtp } from "./mtp.mjs";
import { shrink } from "./shrink.mjs";
import { forces, imageForces, normalise, torqueMap, torqueSums } from "./torque.mjs";
import { trim } from "./trim.mjs";

const PLACE = { row: "int32", col: "int32" };
const PATCH = { ...PLACE, height: "int32", width: "int32", diagonal: "bool", torque: "float64" };

const widthOf = ({ shape }) => shape[1];
const asDescriptors = (rows) => ({ descriptors: matrix("float64", DESCRIPTOR_LENGTH, rows) });

export const OPERATIONS = {
  grey: ({ picture }) => ({ image: grey(picture) }),
  shrink: ({ image, longest }) => ({ image: shrink(image, longest) }),
  trim: ({ image, longest }) => ({ image: trim(image, longest) }),

  gradient: ({ image }) => gradient(image),
  strong_edges: ({ c, thin, ...slopes }) => ({ halves: strongEdges(slopes, c, thin) }),
  edges: ({ image, c, thin }) => edges(image, c, thin),

  forces: ({ soft, ...edgeMaps }) => ({ force: forces(edgeMaps, soft) }),
  torque_sums: ({ force, ...window }) => ({ sums: torqueSums(force, window) }),
  normalise: ({ sums, ...window }) => ({ torque: normalise(sums, window) }),
  torque_map: ({ image, c, thin, ...window }) => ({
    torque: torqueMap(imageForces(image, { c, thin }), window),
  }),

  default_scales: ({ rows, cols }) => ({ scales: vector("int32", defaultScales(rows, cols)) }),
  windows: ({ scales, aspect, diagonal }) => ({
    windows: matrix("int32", 2, ladder(scales, aspect, diagonal).map((w) => [w.height, w.width])),
  }),
  extrema: ({ torque, ...rules }) =>
    toColumns(extrema(slices(torque), torque.shape.slice(1), rules), { step: "int32", ...PLACE }),
  lottery: ({ sums, areas, limit }) => ({
    kept: vector("bool", lottery(sums.data, areas.data, limit)),
  }),
  mtp: ({ image, c, thin, ...rules }) =>
    toColumns(mtp(imageForces(image, { c, thin }), rules), PATCH),

  samples: (window) => ({ samples: matrix("int32", 4, samples(window)) }),
  aligned: ({ force, patches, descriptors }) =>
    asDescriptors(aligned(force, toRecords(patches), slices(descriptors))),
  mst: ({ image, patches, align, c, thin }) =>
    asDescriptors(mst(imageForces(image, { c, thin }), toRecords(patches), align)),

  nearest: ({ points, centres, count }) => {
    const codebook = slices(centres);
    const words = slices(points).map((point) => nearest(point, codebook, count));
    return { words: matrix("int32", count, words) };
  },
  update_centres: ({ points, words, k }) => ({
    centres: matrix("float64", widthOf(points), updateCentres(slices(points), words.data, k)),
  }),
  lloyd: ({ points, centres }) => ({
    centres: matrix("float64", widthOf(points), lloyd(slices(points), slices(centres))),
  }),

  llc_weights: ({ points, centres, words, regulariser }) => {
    const [codebook, named] = [slices(centres), slices(words)];
    const weights = slices(points).map((x, i) => llcWeights(x, codebook, named[i], regulariser));
    return { weights: matrix("float64", widthOf(words), weights) };
  },
  llc: ({ points, centres, neighbours, regulariser }) => {
    const { words, weights, count } = llc(slices(points), slices(centres), neighbours, regulariser);
    return { words: matrix("int32", count, words), weights: matrix("float64", count, weights) };
  },
  spm: ({ words, weights, row, col, shape, size, grids }) => {
    const codes = { words: slices(words), weights: slices(weights) };
    return { vector: vector("float64", spm(codes, toRecords({ row, col }), shape, size, grids)) };
  },

  pegasos: ({ vectors, labels, order, regulariser, bias }) => {
    const rows = pegasos(slices(vectors), labels.data, order.data, regulariser, bias);
    return { model: matrix("float64", widthOf(vectors) + 1, rows) };
  },
  svm_scores: ({ vectors, model }) => {
    const rows = slices(model);
    const scores = slices(vectors).map((x) => svmScores(x, rows));
    return { scores: matrix("float64", rows.length, scores) };
  },
  intersection_distance: ({ query, stored }) => ({
    distances: vector("float64", slices(stored).map((b) => intersectionDistance(query.data, b))),
  }),

  signature: ({ d_row, d_col, halves, ...bins }) => ({
    signature: vector("float64", signature({ d_row, d_col, halves }, bins)),
  }),
  dogrsa: ({ image, ...parameters }) => ({
    signature: vector("float64", dogrsa(image, parameters)),
  }),

  predict,
  search,
};
