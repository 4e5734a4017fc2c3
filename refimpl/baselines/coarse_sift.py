"""Our variants of dense SIFT: large patches of fine detail, from gradients or from curvature.

Each pixel votes for an angle, with a weight. The votes are averaged over small square *blocks*,
and SIFT's cells then pool blocks in place of pixels, which makes a large patch cheap.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..image import Array
from ..kernels.histograms import circular_histograms
from ..kernels.sobel import sobel
from .sift import CLIP, DIRECTIONS

FLAT = 16  # Added to a patch's total, so that one with next to no detail stays short.


def block_side(shape: tuple[int, ...], across: int) -> int:
    """The side in pixels at which about `across` blocks span the image (clause COARSE-1)."""
    return max(1, (2 * max(shape) + across) // (2 * across))


def polar(x: Array, y: Array) -> tuple[Array, Array]:
    """The angle of each vector, in whole turns, and its length."""
    x, y = x.astype(np.float32), y.astype(np.float32)
    return np.arctan2(y, x) / np.float32(2 * np.pi), np.sqrt(x * x + y * y)


def gradient_votes(d_row: Array, d_col: Array, block: int, *, signed: bool) -> Array:
    """Gradients by 8 directions or, without their sign, by 8 orientations (clause COARSE-2)."""
    turns, magnitude = polar(d_col, -d_row)
    position = DIRECTIONS * turns if signed else 2 * DIRECTIONS * turns
    return circular_histograms(position, magnitude, DIRECTIONS, block) / block**2


def curvature_votes(d_row: Array, d_col: Array, block: int, *, signed: bool) -> Array:
    """Lines by 4 orientations, dark and then bright, or by 8 of either kind (clause COARSE-3).

    Brightness curves most across a line. The vector ``(d_col_col − d_row_row, 2·d_row_col)`` has
    twice the angle of the greatest curvature, and its length is the gap from the least.
    """
    d_row_row, d_row_col = sobel(d_row)
    _, d_col_col = sobel(d_col)
    turns, gap = polar(d_col_col - d_row_row, 2 * d_row_col)
    bright = d_row_row + d_col_col < 0
    turns += bright * np.float32(0.5)  # Across a bright line, the curvature is the least.
    bins, second = (DIRECTIONS // 2, bright) if signed else (DIRECTIONS, None)
    return circular_histograms(bins * turns, gap / 4, bins, block, second) / block**2


VOTES: dict[str, Callable[[Array, Array, int], Array]] = {
    "gradient": partial(gradient_votes, signed=True),
    "unsigned gradient": partial(gradient_votes, signed=False),
    "curvature": partial(curvature_votes, signed=True),
    "unsigned curvature": partial(curvature_votes, signed=False),
}


def rooted(pooled: Array) -> Array:
    """Each row clipped as in SIFT, then ``√(p / (Σp + FLAT))`` (clause COARSE-5).

    That is Arandjelović and Zisserman's RootSIFT, except that a flat patch stays short.
    """
    length = np.sqrt(np.vecdot(pooled, pooled))
    clipped = np.minimum(pooled, CLIP * length[:, None])
    total = np.einsum("ij->i", clipped)
    clipped *= 1 / (total[:, None] + FLAT)
    return np.sqrt(clipped, out=clipped)
