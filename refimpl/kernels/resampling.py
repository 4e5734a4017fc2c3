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

    The values are ``uint8``.
    """
    by_rows = _span_totals(values, rows, most=255)
    totals = _span_totals(np.ascontiguousarray(by_rows.T), cols, most=255 * len(values))
    return totals.T.astype(np.int64, order="C")


def _span_totals(values: Array, count: int, most: int) -> Array:
    """Sum the rows, of values up to `most`, over `count` equal spans, in ``1 / count`` of a row."""
    length = len(values)
    dtype = np.int32 if most * length < 2**31 else np.int64
    start = np.arange(count, dtype=np.int64) * length
    first = start // count
    last = (start + length - 1) // count
    totals = np.zeros((count, values.shape[1]), dtype)
    for step in range(int((last - first).max()) + 1):
        row = first + step
        overlap = np.minimum(start + length, (row + 1) * count) - np.maximum(start, row * count)
        weight = overlap.clip(0).astype(dtype)
        totals += weight[:, None] * values[np.minimum(row, last)]
    return totals
