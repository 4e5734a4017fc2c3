// Arithmetic on numbers and on flat vectors, which may be lists or typed arrays.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** GREY-1: `v` in `black..white`, as a whole number in `0..top`. */
export const rescale = (v, black, white, top) =>
  Math.floor(((v - black) * top) / (white - black) + 0.5);

export const total = (values) => values.reduce((sum, value) => sum + value, 0);

export const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);

export const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

export const span = (values) => greatest(values) - least(values);

/** The index of the greatest value, the first on a tie. */
export const indexOfGreatest = (values) => values.indexOf(greatest(values));

export const isAllZero = (values) => values.every((value) => value === 0);

/** The product of `a` with the first `a.length` values of `b`. */
export function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Adds `factor · values` to `target`, in place. */
export function addScaled(target, factor, values) {
  for (let i = 0; i < values.length; i++) target[i] += factor * values[i];
}

/** Divides by the Euclidean length, in place, and returns `values`. Zeros stay zeros. */
export function scaleToLengthOne(values) {
  const length = Math.sqrt(dot(values, values));
  if (length > 0) for (let i = 0; i < values.length; i++) values[i] /= length;
  return values;
}

/** Solves `A·x = b`, destroying both. `A` is positive definite, so needs no pivoting. */
export function solve(A, b) {
  for (let pivot = 0; pivot < b.length; pivot++) {
    for (let row = 0; row < b.length; row++) {
      if (row === pivot) continue;
      const factor = -A[row][pivot] / A[pivot][pivot];
      addScaled(A[row], factor, A[pivot]);
      b[row] += factor * b[pivot];
    }
  }
  return b.map((value, i) => value / A[i][i]);
}
