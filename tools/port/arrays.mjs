// An array is `{dtype, shape, data}`, as in the protocol, with `data` a flat row-major typed array.
// All arithmetic is in float64, which holds the integers below 2^53 exactly.

const STORAGE = {
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: Float64Array, // no integer in the protocol passes 2^53
  uint64: Float64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function zeros(dtype, shape) {
  const size = shape.reduce((product, side) => product * side, 1);
  return { dtype, shape, data: new STORAGE[dtype](size) };
}

/** An array that holds a copy of the flat `values`. */
export const array = (dtype, shape, values) => ({ dtype, shape, data: new STORAGE[dtype](values) });

export const vector = (dtype, values) => array(dtype, [values.length], values);

/** A `(rows, cols)` array of `valueAt(row, col, flatIndex)`. */
export function grid(dtype, [rows, cols], valueAt) {
  const result = zeros(dtype, [rows, cols]);
  for (let row = 0, i = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++, i++) result.data[i] = valueAt(row, col, i);
  }
  return result;
}

/** An array of the same shape, of `change(value, flatIndex)`. */
export function mapped(dtype, { shape, data }, change) {
  const result = zeros(dtype, shape);
  for (let i = 0; i < data.length; i++) result.data[i] = change(data[i], i);
  return result;
}

export const areEqual = (a, b) =>
  a.shape.join() === b.shape.join() && a.data.every((value, i) => value === b.data[i]);

/** The slices of an array along its first axis. Each is a flat view, and not a copy. */
export function slices({ shape: [count], data }) {
  const size = data.length / count;
  return Array.from({ length: count }, (_, i) => data.subarray(i * size, (i + 1) * size));
}

/** Rows of `width` values as one array, which keeps its width even if there are no rows. */
export function matrix(dtype, width, rows) {
  const result = zeros(dtype, [rows.length, width]);
  rows.forEach((row, i) => result.data.set(row, i * width));
  return result;
}

/** Objects, as one named `(n)` array for each field of `dtypes`. */
export function toColumns(records, dtypes) {
  const column = ([name, dtype]) => [name, vector(dtype, records.map((record) => record[name]))];
  return Object.fromEntries(Object.entries(dtypes).map(column));
}

/** Named `(n)` arrays, as n objects. */
export function toRecords(columns) {
  const entries = Object.entries(columns);
  const record = (i) => Object.fromEntries(entries.map(([name, { data }]) => [name, data[i]]));
  return Array.from(entries[0][1].data, (_, i) => record(i));
}
