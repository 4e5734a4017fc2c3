"""Steps 2 and 3 of Algorithm 1: extrema over space and scale, past a threshold."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from ..image import Array
from .integral import BAND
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
    index, _ = flat_extrema(((each, 1) for each in torque), threshold)
    step, place = np.divmod(index, stride(rows, cols))
    return step, *np.divmod(place, cols + 1)


def stride(rows: int, cols: int) -> int:
    """The flat indices that one map takes up: a spare row and column keep plateaus apart."""
    return (rows + 1) * (cols + 1)


def flat_extrema(maps: Iterable[tuple[Array, int]], threshold: float) -> tuple[Array, Array]:
    """`extrema`, holding only three maps at a time, each given as its sums and their divisor.

    Returns
    -------
    index : (n,) increasing values of ``step · stride + row · (cols + 1) + col``
    sums : (n,) values there
    """
    if not threshold > 0:
        raise ValueError(f"threshold must be above 0, not {threshold}")
    framed = ((_framed(sums), divisor) for sums, divisor in maps)
    indices, values = [], []
    for step, (below, (sums, divisor), above) in enumerate(_with_neighbours(framed)):
        at = _spatial_extrema(sums, threshold * divisor)
        value = sums.take(at)
        torque = value / divisor
        keep = abs(torque) >= threshold
        for other, its_divisor in filter(None, (below, above)):
            keep &= (torque - other.take(at) / its_divisor) * torque >= 0
        rows, pitch = len(sums) - 3, sums.shape[1]
        indices.append(at[keep] + (step * stride(rows, pitch - 1) - pitch - 1))
        values.append(value[keep])
    index, value = np.concatenate(indices), np.concatenate(values)
    central = plateau_centres(index, value, pitch)
    return index[central], value[central]


def _framed(sums: Array) -> Array:
    """No extremum loses to a zero, so zeros stand in for the neighbours that are not there."""
    framed = np.zeros((sums.shape[0] + 3, sums.shape[1] + 1), sums.dtype)
    framed[1:-2, 1:] = sums
    return framed


def _with_neighbours(items: Iterable[Any]) -> Iterator[Any]:
    before = item = None
    for after in chain(items, [None]):
        if item is not None:
            yield before, item, after
        before, item = item, after


def _spatial_extrema(framed: Array, least: float) -> Array:
    """Flat indices of the values, about `least` or more in size, that no neighbour beats."""
    flat, pitch = framed.ravel(), framed.shape[1]
    if flat.dtype.kind == "i":  # Integers compare faster, and the caller applies the exact test.
        least = max(1, int(least))
    found = []
    for start in range(pitch + 1, len(flat) - pitch - 1, 2 * BAND):
        band = flat[start - pitch - 1 : start + 2 * BAND + pitch + 1]
        centre = band[pitch + 1 : -pitch - 1]
        bright = (centre == _among_nine(np.maximum, band, pitch)) & (centre >= least)
        dark = (centre == _among_nine(np.minimum, band, pitch)) & (centre <= -least)
        found.append(np.flatnonzero(bright | dark) + start)
    return np.concatenate(found)


def _among_nine(pick: np.ufunc, flat: Array, pitch: int) -> Array:
    """The greatest or least of each 3 × 3 neighbourhood that is whole."""
    across = pick(flat[:-2], flat[2:])
    pick(across, flat[1:-1], out=across)
    around = pick(across[: -2 * pitch], across[2 * pitch :])
    return pick(around, across[pitch:-pitch], out=around)
