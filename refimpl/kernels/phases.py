"""Circular correlation of many Fourier series with a few."""

import numpy as np

from . import Array
from .rows import by_blocks


def greatest_correlation(table: Array, queries: Array, steps: int) -> Array:
    """For each row, the greatest ``Re Σ row[k, c] · conj(query[k, c]) · exp(2πi·k·t / steps)``.

    The greatest is over every query and every whole `t`. The sums over `c` do not depend on `t`,
    so they are made once; all is done in real products, which are quicker when so narrow.

    Parameters
    ----------
    table : (n, harmonics, channels) complex array, in C order
    queries : (m, harmonics, channels) array of the same type
    """
    real = table.real.dtype
    count, harmonics, _ = queries.shape
    # Against a row's (re, im) pairs, q gives the real part of a sum and i·q the imaginary part.
    factors = np.stack([queries, 1j * queries]).view(real).transpose(2, 0, 1, 3)
    factors = factors.reshape(harmonics, 2 * count, -1)
    angles = 2 * np.pi * np.outer(np.arange(steps), np.arange(harmonics)) / steps
    turns = np.stack([np.cos(angles), -np.sin(angles)], axis=2).reshape(steps, -1).astype(real)

    def greatest(rows: Array) -> Array:
        sums = factors @ rows.view(real).transpose(1, 2, 0)
        correlations = turns @ sums.reshape(2 * harmonics, count * len(rows))
        return correlations.reshape(steps * count, len(rows)).max(axis=0)

    return by_blocks(greatest, table)
