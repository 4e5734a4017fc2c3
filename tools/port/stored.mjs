// "The header", "The method" and "Format 1" in docs/format.md: opens a model or an index, and
// refuses one that asks for anything which this port lacks.

import { readNpz } from "./npz.mjs";
import { Unsupported } from "./unsupported.mjs";

/** The types that are ported, and the fields of each besides `type`. */
const FIELDS = {
  Method: ["name", "distance", "channels", "longest", "trim", "draft", "cost"],
  Channel: ["features", "part", "coder", "weight"],
  MtpMst: ["c", "thin", "soft", "scales", "threshold", "all_sizes", "limit", "align"],
  Dogrsa: ["orientations", "radii", "slopes", "c"],
  Coder: [],
  Llc: ["words", "sample", "grids", "neighbours", "regulariser"],
};

const FORMAT_1_ASSUMES = {
  header: { any_angle: false, calibration: null, unknown: null },
  Method: { trim: false, draft: false },
  MtpMst: { all_sizes: false },
};

/** The method, and every object within it. */
const objectsOf = (method) => [
  method,
  ...method.channels.flatMap((channel) => [channel, channel.features, channel.coder]),
];

/** Format 1 writes even these bare, and `JSON.parse` has rounded them. */
const isHugeInteger = (value) => Number.isInteger(value) && !Number.isSafeInteger(value);

function upgradeFormat1(header) {
  if ((header.keys ?? [...header.classes, header.no_contours]).some(isHugeInteger)) {
    throw new Unsupported("in format 1, keys and labels beyond 2^53 are not ported");
  }
  Object.assign(header, FORMAT_1_ASSUMES.header);
  for (const object of objectsOf(header.method)) {
    Object.assign(object, FORMAT_1_ASSUMES[object.type]);
  }
}

/** An unknown field may change the answer, so ignoring it is not safe. */
function refuseUnknown({ type, ...fields }) {
  if (!Object.hasOwn(FIELDS, type)) throw new Unsupported(`${type} is not ported`);
  const unknown = Object.keys(fields).find((name) => !FIELDS[type].includes(name));
  if (unknown !== undefined) throw new Unsupported(`${type}.${unknown} is not ported`);
}

/** `{header, arrays}` of the file, which must be of this `kind`. The header is of format 2. */
export function openStored(path, kind) {
  const arrays = readNpz(path);
  const header = JSON.parse(new TextDecoder().decode(arrays.header.data));
  if (header.format > 2) throw new Unsupported(`format ${header.format} is not ported`);
  if (header.kind !== kind) throw new Error(`the kind of ${path} is ${header.kind}, not ${kind}`);
  if (header.format === 1) upgradeFormat1(header);
  if (header.any_angle) throw new Unsupported("any_angle is not ported");
  objectsOf(header.method).forEach(refuseUnknown);
  return { header, arrays };
}
