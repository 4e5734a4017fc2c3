// An example port for Node 20, written from docs/spec alone. This file is the protocol and the
// table of operations, both from docs/spec/operations.md. To check the port:
//
//     refimpl conform --partial -- node tools/port/port.mjs

import { createInterface } from "node:readline";

import { array, slices, toColumns, toRecords, vector } from "./arrays.mjs";
import { dogrsa, intersectionDistance, signature } from "./dogrsa.mjs";
import { edges, gradient, strongEdges } from "./edges.mjs";
import { aligned, mst, samples } from "./mst.mjs";
import { defaultScales, extrema, ladder, lottery, mtp } from "./mtp.mjs";
import { forces, normalise, torqueMap, torqueSums } from "./torque.mjs";

const POSITION = { row: "int32", col: "int32" };
const PATCH = { ...POSITION, height: "int32", width: "int32", diagonal: "bool", torque: "float64" };

const matrix = (dtype, width, rows) => array(dtype, [rows.length, width], rows.flat());

/** Each takes a request's arguments, and returns the named arrays of its result. */
const OPERATIONS = {
  gradient: ({ image }) => gradient(image),
  strong_edges: ({ c, thin, ...slopes }) => ({ halves: strongEdges(slopes, c, thin) }),
  edges: ({ image, c, thin }) => edges(image, c, thin),

  forces: ({ soft, ...edgeMaps }) => ({ force: forces(edgeMaps, soft) }),
  torque_sums: ({ force, ...window }) => ({ sums: torqueSums(force, window) }),
  normalise: ({ sums, ...window }) => ({ torque: normalise(sums, window) }),
  torque_map: ({ image, ...window }) => ({ torque: torqueMap(image, window) }),

  default_scales: ({ rows, cols }) => ({ scales: vector("int32", defaultScales(rows, cols)) }),
  windows: ({ scales, aspect, diagonal }) => ({
    windows: matrix("int32", 2, ladder(scales, aspect, diagonal).map((w) => [w.height, w.width])),
  }),
  extrema: ({ torque, threshold }) => {
    const found = extrema(slices(torque), torque.shape.slice(1), threshold);
    return toColumns(found, { step: "int32", ...POSITION });
  },
  lottery: ({ sums, areas, limit }) => ({
    kept: vector("bool", lottery(sums.data, areas.data, limit)),
  }),
  mtp: ({ image, scales, threshold, limit }) =>
    toColumns(mtp(image, scales, threshold, limit), PATCH),

  samples: (window) => ({ samples: matrix("int32", 4, samples(window)) }),
  aligned: ({ force, patches, descriptors }) => ({
    descriptors: matrix("float64", 363, aligned(force, toRecords(patches), slices(descriptors))),
  }),
  mst: ({ image, patches, align }) => ({
    descriptors: matrix("float64", 363, mst(image, toRecords(patches), align)),
  }),

  signature: ({ d_row, d_col, halves, ...bins }) => ({
    signature: vector("float64", signature({ d_row, d_col, halves }, bins)),
  }),
  dogrsa: ({ image, c, ...bins }) => ({ signature: vector("float64", dogrsa(image, c, bins)) }),
  intersection_distance: ({ query, stored }) => ({
    distances: vector("float64", slices(stored).map((b) => intersectionDistance(query.data, b))),
  }),
};

function answer(line) {
  try {
    const { op, args } = JSON.parse(line);
    if (op === "hello") return { result: { spec: "1.0", operations: Object.keys(OPERATIONS) } };
    if (!Object.hasOwn(OPERATIONS, op)) return { unsupported: `${op} is not ported` };
    return { result: OPERATIONS[op](args) };
  } catch (error) {
    console.error(error);
    return { error: String(error) };
  }
}

/** JSON would write a typed array as an object. */
const asList = (key, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value);

for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(JSON.stringify(answer(line), asList) + "\n");
}
