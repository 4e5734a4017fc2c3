"""Splitting work into groups, and into batches that stay in cache."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from . import Array

VALUES = 1 << 15  # In one batch.


def batches(count: int, size: int) -> Iterator[slice]:
    """Slices that cover ``range(count)``, for items of `size` values each."""
    pieces = -(-count * max(size, 1) // VALUES)
    step = -(-count // max(pieces, 1))
    return (slice(start, start + step) for start in range(0, count, max(step, 1)))


def groups(*keys: Array) -> list[Array]:
    """For each distinct combination of keys, the increasing indices of the items that have it."""
    order = np.lexsort(keys)
    changes = np.logical_or.reduce([np.diff(key[order]) for key in keys])
    ends = [0, *(np.flatnonzero(changes) + 1).tolist(), len(order)]
    return [order[start:end] for start, end in pairwise(ends)] if len(order) else []


def first_of_each(*keys: Array) -> Array:
    """The index of the first item with each combination of natural numbers, in their order."""
    key = np.zeros(len(keys[0]), np.int64)
    for each in keys:
        key = key * (int(each.max(initial=0)) + 1) + each
    return np.unique(key, return_index=True)[1]


def roll_each(items: Array, shifts: Array) -> None:
    """In place, ``np.roll`` each item along its last axis, by its own shift."""
    length = items.shape[-1]
    for same in groups(shifts):
        if shift := int(shifts[same[0]]) % length:
            for batch in batches(len(same), items[0].size):
                these = same[batch]
                before = items[these]
                items[these, ..., shift:] = before[..., :-shift]
                items[these, ..., :shift] = before[..., -shift:]
