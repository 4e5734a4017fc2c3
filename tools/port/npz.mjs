// "The container" in docs/format.md: an uncompressed zip of .npy arrays.

import { closeSync, fstatSync, openSync, readSync } from "node:fs";

import { grid, zeros } from "./arrays.mjs";

const OVERFLOWED = 0xffffffff; // stands for a 64-bit value that is kept elsewhere
const DTYPES = { "<f4": "float32", "<f8": "float64", "|u1": "uint8" };

/** Fills a typed array from the file. Its bytes are taken as they are, so must be little-endian. */
function readInto(values, file, position) {
  for (let done = 0; done < values.byteLength; ) {
    const piece = Math.min(values.byteLength - done, 2 ** 30); // one read is limited to 2 GB
    const count = readSync(file, values, done, piece, position + done);
    if (count === 0) throw new Error("the file is cut short");
    done += count;
  }
  return values;
}

const bytesAt = (file, position, length) => readInto(Buffer.alloc(length), file, position);
const read64 = (bytes, at) => Number(bytes.readBigUInt64LE(at));

/** Steps 1 and 2: the number of members, and the position of the first one's directory entry. */
function endRecord(file) {
  const { size } = fstatSync(file);
  const end = bytesAt(file, size - 22, 22);
  if (end.toString("latin1", 0, 4) !== "PK\x05\x06") throw new Error("the file is not a zip");
  let directory = end.readUInt32LE(16);
  if (directory === OVERFLOWED) directory = read64(bytesAt(file, size - 98, 56), 48);
  return { members: end.readUInt16LE(10), directory };
}

/** Step 3: a member's name, and the positions of its local header and of the next entry. */
function directoryEntry(file, position) {
  const fixed = bytesAt(file, position, 46);
  const [nameLength, extraLength, commentLength] = [28, 30, 32].map((at) => fixed.readUInt16LE(at));
  const rest = bytesAt(file, position + 46, nameLength + extraLength + commentLength);
  let local = fixed.readUInt32LE(42);
  if (local === OVERFLOWED) {
    const sizesBefore = [20, 24].filter((at) => fixed.readUInt32LE(at) === OVERFLOWED).length;
    local = read64(rest, nameLength + 4 + 8 * sizesBefore);
  }
  return { name: rest.toString("utf8", 0, nameLength), local, next: position + 46 + rest.length };
}

/** Step 4: the position of a member's data. */
function dataAfter(file, local) {
  const header = bytesAt(file, local, 30);
  return local + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
}

/** The .npy array at a position, made row-major; null if its type is one that no answer needs. */
function readNpy(file, position) {
  const length = bytesAt(file, position + 8, 2).readUInt16LE(0);
  const description = bytesAt(file, position + 10, length).toString();
  const [, descr] = description.match(/'descr': '(.*?)'/);
  const [, sides] = description.match(/'shape': \((.*?)\)/);
  if (!Object.hasOwn(DTYPES, descr)) return null;
  const stored = zeros(DTYPES[descr], (sides.match(/\d+/g) ?? []).map(Number));
  const { dtype, shape, data } = stored;
  readInto(data, file, position + 10 + length);
  if (!description.includes("'fortran_order': True")) return stored;
  return grid(dtype, shape, (row, col) => data[col * shape[0] + row]);
}

/** Every array in the file, by name. */
export function readNpz(path) {
  const file = openSync(path);
  try {
    const { members, directory } = endRecord(file);
    const arrays = {};
    for (let i = 0, position = directory; i < members; i++) {
      const { name, local, next } = directoryEntry(file, position);
      arrays[name.replace(/\.npy$/, "")] = readNpy(file, dataAfter(file, local));
      position = next;
    }
    return arrays;
  } finally {
    closeSync(file);
  }
}
