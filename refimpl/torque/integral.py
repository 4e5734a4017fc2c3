"""§3.2 and Eq. 7: the torque of any patch in constant time, from integral images.

Three planes are made once. The `boxes` kernels then total each of them over any window, with
four look-ups in its integral image, and hand the window's centre and the totals to `recentred`.
"""

from collections.abc import Iterable

from ..image import Array
from ..kernels.boxes import BoxMaps, box_totals_at
from ..kernels.pixels import pixel_coordinates
from ..kernels.windows import Pair, Window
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


def torque_tables(force: Array, windows: Iterable[Window]) -> BoxMaps:
    """Integral images of the `planes`, for windows that are all upright or all diagonal."""
    return BoxMaps(planes(force), UNIT, windows)


def square_sums(force: Array, row: Array, col: Array, side: Array) -> Array:
    """The sums of Eq. 5 over upright squares with these centres and sides."""
    return box_totals_at(planes(force), UNIT, Window(side, side, False), (row, col), recentred)
