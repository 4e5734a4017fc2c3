"""Steps 2 and 3 of Algorithm 1: extrema over space and scale, past a threshold."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from ..image import Array
from .plateaus import plateau_centres

THRESHOLD = 0.3


def extrema(torque: Array, *, threshold: float = THRESHOLD) -> tuple[Array, Array, Array]:
    """Where torque is an extremum among its neighbours (clauses MTP-3 to MTP-5).

    Parameters
    ----------
    torque : (windows, rows, cols) maps of one patch shape, smallest window first

    Returns
    -------
    step, row, col : (n,) indices into `torque`
    """
    _, rows, cols = torque.shape
    maps = [(np.pad(each, [(1, 2), (1, 0)]), 1) for each in torque]
    index, _ = framed_extrema(maps, threshold)
    step, row, col = np.unravel_index(index, (len(torque), rows + 3, cols + 1))
    return step, row - 1, col - 1


def frame(rows: int, cols: int, dtype: type) -> tuple[Array, Array]:
    """Zeros, and the view of their middle in which `framed_extrema` expects a map."""
    framed: Array = np.zeros((rows + 3, cols + 1), dtype)
    return framed, framed[1:-2, 1:]


def framed_extrema(maps: Iterable[tuple[Array, int]], threshold: float) -> tuple[Array, Array]:
    """`extrema`, holding only three maps at a time, each as a `frame` of sums and their divisor.

    No extremum loses to a zero, so the frame stands in for the neighbours that are not there.

    Returns
    -------
    index : (n,) increasing flat indices into the stack of framed maps
    sums : (n,) values there
    """
    if not threshold > 0:
        raise ValueError(f"threshold must be above 0, not {threshold}")
    indices, values = [], []
    for step, (below, (sums, divisor), above) in enumerate(_with_neighbours(maps)):
        at = _spatial_extrema(sums, threshold * divisor)
        value = sums.take(at)
        torque = value / divisor
        keep = abs(torque) >= threshold
        for other, its_divisor in filter(None, (below, above)):
            keep &= (torque - other.take(at) / its_divisor) * torque >= 0
        indices.append(at[keep] + step * sums.size)
        values.append(value[keep])
    index, value = np.concatenate(indices), np.concatenate(values)
    central = plateau_centres(index, value, sums.shape[1])
    return index[central], value[central]


def _with_neighbours(items: Iterable[Any]) -> Iterator[Any]:
    before = item = None
    for after in chain(items, [None]):
        if item is not None:
            yield before, item, after
        before, item = item, after


def _spatial_extrema(framed: Array, least: float) -> Array:
    """Flat indices of the values, about `least` or more in size, that no neighbour beats."""
    flat, pitch = framed.ravel(), framed.shape[1]
    centre = flat[pitch + 1 : -pitch - 1]
    if flat.dtype.kind == "i":  # Integers compare faster, and the caller applies the exact test.
        least = max(1, int(least))

    def unbeaten(pick: np.ufunc) -> Array:
        across = pick(flat[:-2], flat[2:])
        pick(across, flat[1:-1], out=across)
        around = pick(across[: -2 * pitch], across[2 * pitch :])
        return centre == pick(around, across[pitch:-pitch], out=around)

    found = unbeaten(np.maximum) & (centre >= least) | unbeaten(np.minimum) & (centre <= -least)
    return np.flatnonzero(found) + (pitch + 1)
