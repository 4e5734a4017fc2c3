// Arrays keep the protocol's form, `{dtype, shape, data}`, with `data` flat and row-major.
// Every number is a float64, which holds the integers below 2^53 exactly.

export const array = (dtype, shape, data) => ({ dtype, shape, data });

export const vector = (dtype, data) => array(dtype, [data.length], data);

export const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** A `(rows, cols)` array of `valueAt(row, col, flatIndex)`. */
export function grid(dtype, [rows, cols], valueAt) {
  const data = new Float64Array(rows * cols);
  for (let row = 0, i = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++, i++) data[i] = valueAt(row, col, i);
  }
  return array(dtype, [rows, cols], data);
}

/** The slices of an array along its first axis, each of them flat. */
export function slices({ shape: [count], data }) {
  const size = data.length / count;
  return Array.from({ length: count }, (_, i) => data.slice(i * size, (i + 1) * size));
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
  return entries[0][1].data.map((_, i) => record(i));
}
