"""Stacks of maps, and their extrema among 3 × 3 neighbours."""

from collections.abc import Iterable
from copy import copy
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from . import Array

BAND = 1 << 17  # Pixels compared at once, so that they stay in cache.
FEW = 16  # One pixel in this many can meet its neighbours faster than whole rows are compared.


class Map:
    """``(rows, cols)`` `values` to fill in, within a frame of zeros."""

    def __init__(self, rows: int, cols: int, dtype: Any) -> None:
        framed = np.empty((rows + 3, cols + 1), dtype)
        framed[0] = framed[-2:] = framed[:, 0] = 0
        self.values, self.flat, self.pitch = framed[1:-2, 1:], framed.ravel(), cols + 1
        self.extrema: dict[float, Array] = {}  # By threshold: a map can be in several stacks.


class Maps:
    """Stands for a ``(steps, rows, cols)`` array, and divides only the values that are read."""

    def __init__(self, layers: Iterable[Map]) -> None:
        self.layers = list(layers)
        self.pitch = self.layers[0].pitch
        self.divisors: Array | None = None

    @classmethod
    def of(cls, stack: Array) -> "Maps":
        """A copy of a real array."""
        steps, rows, cols = stack.shape
        layers = [Map(rows, cols, stack.dtype) for _ in range(steps)]
        for layer, values in zip(layers, stack, strict=True):
            layer.values[:] = values
        return cls(layers)

    def __len__(self) -> int:
        return len(self.layers)

    def __truediv__(self, divisors: Array) -> "Maps":
        """Division by ``(steps, 1, 1)`` positive numbers, as NumPy would broadcast it."""
        quotients, divisors = copy(self), divisors.reshape(len(self))
        quotients.divisors = divisors if self.divisors is None else divisors * self.divisors
        return quotients

    def __getitem__(self, where: tuple[Array, Array, Array]) -> Array:
        """The values at ``[step, row, col]``: three ``(n,)`` arrays, the first of them sorted."""
        step, row, col = where
        cell = row * self.pitch + col + (self.pitch + 1)
        runs = pairwise(step.searchsorted(np.arange(len(self) + 1)).tolist())
        values = np.concatenate(
            [each.flat.take(cell[a:b]) for each, (a, b) in zip(self.layers, runs, strict=True)]
        )
        return values if self.divisors is None else values / self.divisors.take(step)


def local_extrema(maps: Maps, at_least: float) -> tuple[Array, Array, Array]:
    """The sorted step, row and col of each peak and trough with ``|value| ≥ at_least``.

    A peak is positive, and none of the 8 pixels round it is greater. A trough is the opposite.
    Neither can lose to a zero, so the frame of zeros stands in for missing neighbours.
    """
    divisors = [1] * len(maps) if maps.divisors is None else maps.divisors.tolist()
    found = []
    for layer, divisor in zip(maps.layers, divisors, strict=True):
        least = _least_numerator(float(at_least), divisor, layer.flat.dtype)
        if least not in layer.extrema:
            layer.extrema[least] = _extrema_of(layer.flat, layer.pitch, least)
        found.append(layer.extrema[least])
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
    """One framed map's extrema, as increasing values of ``row · pitch + col``."""
    hopeful = np.empty(len(flat) - 3 * pitch, bool)
    for start in range(0, len(hopeful), BAND):
        band = flat[start : start + BAND + 3 * pitch]
        _mark_hopeful(band, pitch, least, out=hopeful[start : start + BAND])
    [pixel] = hopeful.nonzero()
    around = flat.take(_neighbourhood(pitch) + pixel, mode="wrap")  # None wraps; this is fastest.
    around *= np.sign(around[4])
    return pixel.compress(np.maximum.reduce(around) == around[4])


def _mark_hopeful(band: Array, pitch: int, least: float, out: Array) -> None:
    """Which pixels are strong enough and, if many are, unbeaten by their 4 nearest neighbours."""
    first, count = pitch + 1, len(out)
    values = band[first : first + count]
    np.greater_equal(abs(values), least, out=out)
    if np.count_nonzero(out) > count // FEW:
        peak = trough = out
        for stride in (1, pitch):
            before = band[first - stride : first + count]
            after = band[first : first + count + stride]
            rises, falls = after > before, after < before
            peak = peak > (falls[:count] | rises[stride:])  # For booleans, > is "and not".
            trough = trough > (rises[:count] | falls[stride:])
        np.logical_or(peak, trough, out=out)


@lru_cache(maxsize=1)
def _neighbourhood(pitch: int) -> Array:
    """``(9, 1)`` steps from the top left of a 3 × 3 square to each of its pixels."""
    return np.add.outer(pitch * np.arange(3), np.arange(3)).reshape(9, 1)
