// An example port for Node 20, written from the specification alone. This file is the protocol of
// docs/spec/operations.md. To check the port:
//
//     refimpl conform -- node tools/port/port.mjs

import { createInterface } from "node:readline";

import { array } from "./arrays.mjs";
import { OPERATIONS } from "./operations.mjs";
import { Unsupported } from "./unsupported.mjs";

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));

/** Parsed JSON, with the `data` of each array made a typed array. */
function decoded(value) {
  if (value?.constructor !== Object) return value;
  return "dtype" in value ? array(value.dtype, value.shape, value.data) : mapValues(value, decoded);
}

/** One result, with `data` made a list again: JSON would write a typed array as an object. */
function encoded(value) {
  if (value?.dtype === undefined) return value;
  const data = Array.from(value.data);
  return { ...value, data: value.dtype === "bool" ? data.map(Boolean) : data };
}

function answer({ op, args }) {
  if (op === "hello") return { result: { spec: "2.0", operations: Object.keys(OPERATIONS) } };
  if (!Object.hasOwn(OPERATIONS, op)) throw new Unsupported(`${op} is not ported`);
  const given = decoded(args);
  const start = performance.now();
  const result = OPERATIONS[op](given);
  const seconds = (performance.now() - start) / 1000;
  return { result: mapValues(result, encoded), seconds };
}

function reply(line) {
  try {
    return answer(JSON.parse(line));
  } catch (error) {
    if (error instanceof Unsupported) return { unsupported: error.message };
    console.error(error);
    return { error: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(JSON.stringify(reply(line)) + "\n");
}
