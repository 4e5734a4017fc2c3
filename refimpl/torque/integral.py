"""§3.2 and Eq. 7: the torque of any patch in constant time, from integral images.

Three `planes` are made once. Each has an integral image ``S = cumsum(cumsum(plane))``, so that its
total over rows ``t`` to ``b`` and columns ``l`` to ``r`` is four look-ups::

    S[b, r] − S[b, l − 1] − S[t − 1, r] + S[t − 1, l − 1]

For a 45° window, the same holds with ``row + col`` and ``row − col`` as the coordinates. Outside
the image, every plane is zero. The `boxes` kernels do that, and combine the three totals as
`recentred` says. To stay exact they need `at_most`: the most that a pixel adds to the result, for
each row or column that it lies from the window's centre.
"""

from collections.abc import Iterable, Iterator

from ..image import Array
from ..kernels.boxes import BoxMaps, box_totals_at, results_dtype
from ..kernels.pixels import pixel_coordinates
from ..kernels.stencils import Batch, Stencil, box_totals_around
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


def sum_maps(force: Array, windows: Iterable[Window]) -> BoxMaps:
    """Gives maps of Eq. 5's sums, for these windows, which are all upright or all diagonal."""
    return BoxMaps(planes(force), windows, recentred, at_most=UNIT)


def square_sums(force: Array, row: Array, col: Array, side: Array) -> Array:
    """The sums of Eq. 5 over upright squares with these centres and sides."""
    squares = Window(side, side, diagonal=False)
    return box_totals_at(planes(force), squares, (row, col), recentred, at_most=UNIT)


def sum_dtype(tallest: int, widest: int) -> str:
    """A type of integer that holds the sum of Eq. 5 over any window up to this size."""
    return results_dtype(tallest, widest, at_most=UNIT)


def sums_around(
    force: Array, centres: Pair, stencils: list[Stencil], diagonal: bool
) -> Iterator[Batch]:
    """The sums of Eq. 5 over each of a stencil's windows, at each offset from each of its members.

    Yields, until every member of every stencil has come once, the indices into `centres` of a few
    members of one stencil, and their ``(members, windows, offsets)`` sums.
    """
    return box_totals_around(
        planes(force), centres, stencils, recentred, diagonal=diagonal, at_most=UNIT
    )
