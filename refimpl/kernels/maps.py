"""Stacks of maps, and their extrema among 3 × 3 neighbours."""

from collections.abc import Iterable
from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np

from . import Array

BAND = 1 << 17  # Pixels compared at once, so that they stay in cache.


class Maps:
    """Stands for a ``(steps, rows, cols)`` array, and divides only the values that are read."""

    def __init__(self, layers: Iterable[Array]) -> None:
        self.framed: list[Array] = []
        for layer in layers:
            rows, cols = layer.shape
            framed = np.empty((rows + 3, cols + 1), layer.dtype)
            framed[1:-2, 1:] = layer
            framed[0] = framed[-2:] = framed[:, 0] = 0
            self.framed.append(framed.ravel())
        self.pitch = cols + 1
        self.divisors: Array | None = None

    def __len__(self) -> int:
        return len(self.framed)

    def __truediv__(self, divisors: Array) -> "Maps":
        """Each step's map over that step's positive divisor."""
        quotients = copy(self)
        quotients.divisors = divisors if self.divisors is None else divisors * self.divisors
        return quotients

    def __getitem__(self, where: tuple[Array, Array, Array]) -> Array:
        """The values at ``[step, row, col]``: three ``(n,)`` arrays, the first of them sorted."""
        step, row, col = where
        cell = row * self.pitch + col + (self.pitch + 1)
        runs = pairwise(step.searchsorted(np.arange(len(self) + 1)).tolist())
        values = np.concatenate(
            [flat.take(cell[a:b]) for flat, (a, b) in zip(self.framed, runs, strict=True)]
        )
        return values if self.divisors is None else values / self.divisors.take(step)


def local_extrema(maps: Maps, at_least: float) -> tuple[Array, Array, Array]:
    """The sorted step, row and col of each peak and trough with ``|value| ≥ at_least``.

    A peak is positive, and none of the 8 pixels round it is greater. A trough is the opposite.
    Neither can lose to a zero, so the frame of zeros stands in for missing neighbours.
    """
    divisors = [1] * len(maps) if maps.divisors is None else maps.divisors.tolist()
    found = [
        _extrema_of(flat, maps.pitch, _least_numerator(float(at_least), divisor, flat.dtype))
        for flat, divisor in zip(maps.framed, divisors, strict=True)
    ]
    step = np.repeat(np.arange(len(maps)), [len(each) for each in found])
    pixel = np.concatenate(found)
    row = pixel // maps.pitch
    return step, row, pixel - row * maps.pitch


def _least_numerator(quotient: float, divisor: float, dtype: np.dtype[Any]) -> float:
    """The least value that reaches `quotient` once divided; integers compare faster with one."""
    if dtype.kind != "i":
        return quotient * divisor
    below = int(min(quotient * divisor, 2**63))
    return below + (below / divisor < quotient)


def _extrema_of(flat: Array, pitch: int, least: float) -> Array:
    """One framed map's extrema, as increasing values of ``row · pitch + col``.

    Every pixel meets its four nearest neighbours, or just two if few are strong enough to matter,
    and the few that are left meet the rest.
    """
    left = np.empty(len(flat) - 3 * pitch, bool)
    for start in range(0, len(left), BAND):
        band = flat[start : start + BAND + 3 * pitch]
        first, count = pitch + 1, len(band) - 3 * pitch
        peak, trough = band[first : first + count] >= least, band[first : first + count] <= -least
        many = np.count_nonzero(peak) > count // 32
        for stride in (1, pitch) if many else (1,):
            before = band[first - stride : first + count]
            after = band[first : first + count + stride]
            rises, falls = after > before, after < before
            peak = peak > (falls[:count] | rises[stride:])  # For booleans, > is "and not".
            trough = trough > (rises[:count] | falls[stride:])
        np.logical_or(peak, trough, out=left[start : start + BAND])
    [pixel] = left.nonzero()
    value = flat[pitch + 1 :].take(pixel, mode="wrap")  # None wraps; this mode checks fastest.
    rivals = flat.take(_above_and_below(pitch) + pixel, mode="wrap")
    rivals *= np.sign(value)
    return pixel.compress(np.maximum.reduce(rivals) <= abs(value))


def _above_and_below(pitch: int) -> Array:
    return np.array([0, 1, 2, 2 * pitch, 2 * pitch + 1, 2 * pitch + 2])[:, None]
