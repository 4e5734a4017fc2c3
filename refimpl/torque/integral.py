"""§3.2 and Eq. 7: the torque of any patch in constant time, from integral images.

Three `planes` are made once. The `boxes` kernels total each of them over any window, with four
look-ups in its integral image (summed along the diagonals for a 45° window), and combine the
totals as `recentred` says. They stay exact by knowing that no force exceeds `UNIT`.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ..image import Array
from ..kernels.boxes import BoxMaps, box_totals_at
from ..kernels.integrals import exact_dtype
from ..kernels.pixels import pixel_coordinates
from ..kernels.stencils import Batch, Stencil, box_totals_around
from ..kernels.windows import Pair, Window, leverage
from .forces import UNIT, cross


def planes(force: Array) -> tuple[Array, Array, Array]:
    """``τ_o(p) = op × f(p)`` and both components of ``f(p)``, with ``o`` at the top left pixel."""
    row, col = pixel_coordinates(force.shape[1:])
    return cross((row, col), force), force[0], force[1]


def recentred(centre: Pair, about_origin: Array, f_row: Array, f_col: Array) -> Array:
    """``τ_c(P) = τ_o(P) + co × f(P)``, where ``co = −oc`` (Xu et al. Eq. 7, TORQUE-5).

    The arguments are ``oc``, then the totals of the `planes` over the patch: ``τ_o(P)``, ``f(P)``.
    """
    return about_origin - cross(centre, (f_row, f_col))


def sum_maps(force: Array, windows: Iterable[Window]) -> BoxMaps:
    """Eq. 5's sums at every pixel, on demand, for windows that are all upright or all diagonal."""
    return BoxMaps(planes(force), windows, recentred, at_most=UNIT)


def square_sums(force: Array, row: Array, col: Array, side: Array) -> Array:
    """The sums of Eq. 5 over upright squares with these centres and sides."""
    squares = Window(side, side, diagonal=False)
    return box_totals_at(planes(force), squares, (row, col), recentred, at_most=UNIT)


def room_for_sums(shape: tuple[int, ...], heights: Array, widths: Array) -> Array:
    """An empty array of integers that can hold the sum over any window with these sides."""
    return np.empty(shape, exact_dtype(UNIT * leverage(Window(heights, widths, diagonal=False))))


def sums_around(
    force: Array, centres: Pair, stencils: list[Stencil], diagonal: bool
) -> Iterator[Batch]:
    """The sums of Eq. 5 over each stencil's windows, at its offsets from each of its members."""
    return box_totals_around(
        planes(force), centres, stencils, recentred, diagonal=diagonal, at_most=UNIT
    )
