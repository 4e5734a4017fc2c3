"""Our variants of dense SIFT: large patches of fine detail, from gradients or from curvature.

Each pixel votes for an angle, with a weight. The votes are averaged over small square *blocks*,
and SIFT's cells then pool blocks in place of pixels, which makes a large patch cheap.
"""

import numpy as np

from ..image import Array
from ..kernels.histograms import circular_histograms
from ..kernels.sobel import sobel
from .sift import CLIP, DIRECTIONS

BINS = DIRECTIONS  # As many as SIFT has, so that a descriptor has its 128 values.
FLAT = 16  # Added to a patch's total, so that one with next to no detail stays short.


def block_side(shape: tuple[int, ...], across: int) -> int:
    """The side in pixels at which about `across` blocks span the image (clause COARSE-1)."""
    return max(1, (2 * max(shape) + across) // (2 * across))


def gradient_votes(d_row: Array, d_col: Array, block: int) -> Array:
    """Edges by 8 orientations, whichever side is the brighter (clause COARSE-2).

    Returns
    -------
    (block rows, block columns, 8) float32 array
    """
    turns, magnitude = _polar(d_col, -d_row)
    return circular_histograms(2 * BINS * turns, magnitude, BINS, block) / block**2


def curvature_votes(d_row: Array, d_col: Array, block: int) -> Array:
    """Dark lines by 4 orientations, then bright ones; shaped as `gradient_votes` (COARSE-3).

    The vector ``(d_col_col − d_row_row, 2·d_row_col)`` has twice the angle along which brightness
    curves most upwards, and its length is the gap between the greatest and least curvatures.
    """
    d_row_row, d_row_col = sobel(d_row)
    _, d_col_col = sobel(d_col)
    turns, gap = _polar(d_col_col - d_row_row, 2 * d_row_col)
    bright = d_row_row + d_col_col < 0
    turns += bright * np.float32(0.5)  # Across a bright line, it curves most downwards.
    return circular_histograms(BINS // 2 * turns, gap / 4, BINS // 2, block, bright) / block**2


VOTES = {"gradient": gradient_votes, "curvature": curvature_votes}


def rooted(pooled: Array) -> Array:
    """Each row clipped as in SIFT, then ``√(p / (Σp + FLAT))`` (clause COARSE-5).

    That is Arandjelović and Zisserman's RootSIFT, except that a flat patch stays short.
    """
    length = np.sqrt(np.vecdot(pooled, pooled))
    clipped = np.minimum(pooled, CLIP * length[:, None])
    total = np.einsum("ij->i", clipped)
    clipped *= 1 / (total[:, None] + FLAT)
    return np.sqrt(clipped, out=clipped)


def _polar(x: Array, y: Array) -> tuple[Array, Array]:
    """The angle of each vector, in whole turns, and its length."""
    x, y = x.astype(np.float32), y.astype(np.float32)
    return np.arctan2(y, x) / np.float32(2 * np.pi), np.sqrt(x * x + y * y)
