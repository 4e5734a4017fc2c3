"""Gradients and the weak-edge filter: DoGRSA's Eqs. 1, 2, 4 and 5, which torque uses too."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..kernels.lengths import squared_length
from ..kernels.sobel import sobel
from . import Array
from .grey import grey
from .outline import has_outline

# The share of the strongest gradient that an edge must reach, for torque. It is our choice, as
# Xu et al. name no edge detector.
C = 0.15


class Edges(NamedTuple):
    """An image's gradient and the pixels that count as contour; every field is (rows, cols)."""

    d_row: Array
    """int16 rise in brightness down the rows."""
    d_col: Array
    """int16 rise in brightness along the columns."""
    halves: Array
    """uint8 weight in halves: 2 on an edge, 0 off it, 1 where thinning shares an edge out."""


def gradient(image: ArrayLike) -> tuple[Array, Array]:
    """``∇I = (∂I/∂row, ∂I/∂col)``, by Sobel's filter (DoGRSA Eq. 1, clause EDGE-1).

    Returns
    -------
    d_row, d_col : (rows, cols) int16 arrays in -1020..1020
    """
    return sobel(grey(image))


def squared_magnitude(d_row: Array, d_col: Array) -> Array:
    """``G² = d_row² + d_col²``, squared to stay exact (DoGRSA Eq. 2, clause EDGE-2)."""
    return squared_length(d_row, d_col)


def strong(squared: Array, c: float) -> Array:
    """The mask ``G ≥ c · max G`` (DoGRSA Eqs. 4–5, clauses EDGE-3 and EDGE-4).

    `c` is taken in whole thousandths, so that the comparison is one of integers. `has_outline` is
    ours, in neither paper: the mask is empty if ``max G`` is tiny, or small and no more than noise.
    """
    if not 0 <= c <= 1:
        raise ValueError(f"c is a share of the strongest gradient, within 0..1, not {c}")
    largest = int(squared.max())
    if not has_outline(squared, largest):
        return np.zeros(squared.shape, bool)
    thousandths = int(1000 * float(c) + 0.5)
    least = -(-largest * thousandths**2 // 1000**2)  # c² · max G², rounded up.
    return squared >= max(1, least)


def crests(d_row: Array, d_col: Array, squared: Array) -> Array:
    """Halves of an edge that each pixel keeps under thinning (clause EDGE-5).

    A pixel is compared with its two neighbours along the gradient's larger axis. If neither is
    stronger, it gets a half for each that is weaker: a flat crest is shared by its two ends.
    """
    padded = np.pad(squared, 1)

    def halves(before: Array, after: Array) -> Array:
        weaker = (before < squared).astype(np.uint8) + (after < squared)
        return weaker * (np.maximum(before, after) <= squared)

    down = halves(padded[:-2, 1:-1], padded[2:, 1:-1]) * (abs(d_row) >= abs(d_col))
    along = halves(padded[1:-1, :-2], padded[1:-1, 2:]) * (abs(d_col) >= abs(d_row))
    return np.maximum(down, along)


def strong_edges(d_row: Array, d_col: Array, *, c: float = C, thin: bool = True) -> Array:
    """Each pixel's weight as an edge, in halves: `Edges.halves` (clauses EDGE-2 to EDGE-5)."""
    squared = squared_magnitude(d_row, d_col)
    weight = crests(d_row, d_col, squared) if thin else np.uint8(2)
    return strong(squared, c) * weight


def edges(image: ArrayLike, *, c: float = C, thin: bool = True) -> Edges:
    """An image's gradient and strong edges (clauses EDGE-1 to EDGE-5).

    The defaults are our reading of Xu et al., who name no detector and draw contours one pixel
    wide. DoGRSA uses its own `c`, and does not thin.

    Parameters
    ----------
    image : any picture that `grey` takes
    c : share of the largest gradient magnitude that an edge must reach
    thin : keep only the crest of each edge, so that a blurred edge weighs what a sharp one does
    """
    d_row, d_col = gradient(image)
    return Edges(d_row, d_col, strong_edges(d_row, d_col, c=c, thin=thin))
