"""Sums over channels and over areas, a few rows at a time so that wide integers stay in cache."""

from collections.abc import Callable, Sequence

import numpy as np

from . import Array

BAND = 1 << 18  # Samples in a band of rows.


def in_bands(function: Callable[[Array], Array], values: Array) -> Array:
    """``function(values)``, for a function that treats each row on its own."""
    bands = np.array_split(values, min(len(values), 1 + values.size // BAND))
    return np.concatenate([function(band) for band in bands])


def mix_channels(samples: Array, weights: Sequence[int]) -> Array:
    """The weighted mean of each pixel's ``uint8`` channels, rounded half up, as ``uint8``."""
    total = sum(weights)

    def mix(band: Array) -> Array:
        channels = np.moveaxis(band, 2, 0).astype(np.uint32, order="C")
        weighted = (weight * channel for weight, channel in zip(weights, channels, strict=True))
        return np.asarray(sum(weighted, total // 2) // total, np.uint8)

    return in_bands(mix, samples)


def area_totals(values: Array, rows: int, cols: int) -> Array:
    """``values.size`` times the exact mean of each of ``rows × cols`` equal areas, as ``int64``.

    Neither side may grow.
    """
    if (rows, cols) == values.shape:
        return values * np.int64(values.size)
    return _span_totals(_span_totals(values, cols).T, rows).T


def _span_totals(values: Array, count: int) -> Array:
    """Sum each row over `count` equal spans, in units of ``1 / count`` of a column."""
    first, part = np.divmod(np.arange(count, dtype=np.int64) * values.shape[1], count)
    first = first.astype(np.intp)
    totals = count * in_bands(lambda band: np.add.reduceat(band, first, 1, np.int64), values)
    before = part * values[:, first]  # This much of a span's first column is the last span's.
    totals -= before
    totals[:, :-1] += before[:, 1:]
    return totals
