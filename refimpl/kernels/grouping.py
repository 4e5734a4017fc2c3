"""Combining values that share a group or a place."""

import numpy as np

from . import Array


def group_sums(rows: Array, group: Array, count: int) -> Array:
    """The ``(count, dims)`` sums, in double precision, of the rows in each group."""
    ends = np.cumsum(np.bincount(group, minlength=count))
    members = np.split(np.argsort(group, stable=True), ends[:-1])
    return np.array([np.add.reduce(rows.take(mine, axis=0), 0, float) for mine in members])


def combined_at(
    combine: np.ufunc, shape: tuple[int, ...], where: tuple[Array, ...], values: Array
) -> Array:
    """Zeros of this shape after ``combine.at(zeros, where, values)``; no index may pass it."""
    flat = where[0].astype(np.intp)
    for side, index in zip(shape[1:], where[1:], strict=True):
        flat = flat * side + index.astype(np.intp, copy=False)
    totals = np.zeros(shape, values.dtype)
    combine.at(totals.ravel(), flat.ravel(), values.ravel())
    return totals


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Each different row once, and the index among those of every row."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    _, first, which = np.unique(as_bytes, return_index=True, return_inverse=True)
    return rows[first], which


def count_distinct(rows: Array, enough: int) -> int:
    """How many different rows there are, counting no further than `enough`."""
    seen: set[bytes] = set()
    for row in rows:
        if len(seen) >= enough:
            break
        seen.add((row + 0).tobytes())  # Adding zero turns -0.0 into 0.0.
    return len(seen)
