"""Eq. 7: the torque of any patch in constant time, from integral images."""

from collections.abc import Iterator

import numpy as np

from ..image import Array
from .forces import UNIT
from .patches import Sides, extent, leverage
from .tables import Integrals, exact_dtype


def force_planes(force: Array, height: Sides, width: Sides, diagonal: bool) -> tuple[Array, ...]:
    """``τ_o(p)``, ``f_row`` and ``−f_col``, in integers wide enough for these windows' sums."""
    f_row, f_col = force.astype(exact_dtype(UNIT * leverage(height, width, diagonal)))
    row, col = np.indices(f_row.shape, f_row.dtype, sparse=True)
    return row * f_col - col * f_row, f_row, -f_col


def recentre(totals: Iterator[Array], row: Array, col: Array) -> Array:
    """``τ_c(P) = τ_o(P) − oc × f(P)``, from those planes' totals (Xu et al. Eq. 7, TORQUE-5)."""
    sums = next(totals)
    for f, lever in zip(totals, (col, row), strict=True):
        f *= lever
        sums += f
    return sums


def square_sums(force: Array, row: Array, col: Array, side: Array) -> Array:
    """The sums of upright squares centred in the image."""
    largest = side.max(initial=1)
    margin = extent(largest, largest, False)
    integrals = Integrals(force_planes(force, largest, largest, False), False, margin)
    return recentre(integrals.at(row, col, integrals.corners(side, side)), row, col)
