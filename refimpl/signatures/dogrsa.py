"""The distributions of gradients, radii and slope angles: DoGRSA's Eqs. 3 and 6 to 8.

Eqs. 1, 2, 4 and 5 are in `image.edges`, and Eq. 9 in `matching.distances`.

The paper's x is the column and its y the row. An *offset* runs from the centroid to an edge pixel
and is counted in half pixels, which makes it an integer. An angle is held as its tangent: ``tan⁻¹``
only rises, so binning tangents between the tangents of the bins' limits gives the same histogram,
with no transcendental function of the data.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import edges
from ..kernels.pixels import Pixels

REACH = 2  # Ours: the radius bins span this many mean radii on each side.
TANGENT_UNITS = 2**16  # The angle bins' limits have tangents in whole 65536ths.


def orientation(d_row: Array, d_col: Array) -> Array:
    """``tan θ = d_row / d_col`` of each gradient (DoGRSA Eq. 3, clause DOGRSA-2)."""
    return _tangent(d_row, d_col)


def centroid(row: Array, col: Array) -> tuple[int, int]:
    """``(Σ row / N, Σ col / N)``, in whole half pixels (DoGRSA Eq. 6, clause DOGRSA-3).

    Ties round to even, that is to a whole pixel, which moves and mirrors with the picture.
    """
    count = len(row)
    return round(2 * int(row.sum(dtype=np.int64)) / count), round(
        2 * int(col.sum(dtype=np.int64)) / count
    )


def offsets(row: Array, col: Array) -> tuple[Array, Array]:
    """Half pixels down and right from the centroid to each edge pixel."""
    centre_row, centre_col = centroid(row, col)
    return 2 * row - centre_row, 2 * col - centre_col


def radius(down: Array, right: Array) -> Array:
    """``r = √(down² + right²)``, in whole pixels and rounded half up (Eq. 7, DOGRSA-4)."""
    squared = np.square(down, dtype=np.float64) + np.square(right, dtype=np.float64)
    half_pixels = np.sqrt(squared).astype(np.int32)
    return (half_pixels + 1) // 2


def slope(down: Array, right: Array) -> Array:
    """``tan angle = down / right`` of each offset (DoGRSA Eq. 8, clause DOGRSA-6)."""
    return _tangent(down, right)


def histogram(values: Array, limits: Array) -> Array:
    """Counts below, between and above `limits`; a value on one counts half each way (DOGRSA-8).

    Returns
    -------
    (len(limits) + 1,) float64 array
    """
    ordered = np.sort(values)
    below = (ordered.searchsorted(limits, "left") + ordered.searchsorted(limits, "right")) / 2
    bounds = np.concatenate([[0], below, [len(values)]])
    return bounds[1:] - bounds[:-1]


def angle_histogram(tangents: Array, bins: int) -> Array:
    """Counts in equal bins from -90° to 90°, whose two ends share the verticals (DOGRSA-7)."""
    counts = histogram(tangents, _angle_limits(bins))
    moved = np.count_nonzero(tangents == np.inf) / 2
    counts[-1] -= moved
    counts[0] += moved
    return counts


def radius_histogram(radii: Array, right: Array, bins: int) -> Array:
    """Counts of radii, signed + left of the centroid and − right of it (clause DOGRSA-5).

    The bins are equal, and together span ±`REACH` mean radii.
    """
    # One division of integers, so that a limit which is a whole number comes out whole.
    span = REACH * int(radii.sum(dtype=np.int64))
    limits = span * np.arange(2 - bins, bins, 2, dtype=np.int64) / (bins * len(radii))
    counts = histogram(np.where(right < 0, radii, -radii), limits)
    # Those in the centroid's column are on neither side: half of each moves to the mirror bin.
    moved = histogram(-radii[right == 0], limits) / 2
    return counts - moved + moved[::-1]


def dogrsa(
    image: ArrayLike, *, orientations: int = 5, radii: int = 7, slopes: int = 12, c: float = 0.1
) -> Array:
    """The shape signature of an image (clauses DOGRSA-1 to DOGRSA-9).

    Parameters
    ----------
    image : any picture that `grey` takes
    orientations, radii, slopes : the paper's bin counts K, R and S
    c : share of the largest gradient magnitude that an edge must reach; the paper gives no value

    Returns
    -------
    (orientations + radii + slopes,) float64 array
        Three histograms that each sum to one, or all zeros if the image has no edges.
    """
    return signature(
        *edges(image, c=c, thin=False), orientations=orientations, radii=radii, slopes=slopes
    )


def signature(
    d_row: Array,
    d_col: Array,
    halves: Array,
    *,
    orientations: int = 5,
    radii: int = 7,
    slopes: int = 12,
) -> Array:
    """`dogrsa` from the result of `edges` (clauses DOGRSA-2 to DOGRSA-9).

    The paper bins orientations before it mentions weak edges; all three histograms here omit those.
    """
    if min(orientations, radii, slopes) < 1:
        raise ValueError(
            f"each histogram needs at least one bin, not {orientations}, {radii} and {slopes}"
        )
    orientations, radii, slopes = int(orientations), int(radii), int(slopes)
    edge = Pixels(halves > 0)
    if len(edge) == 0:
        return np.zeros(orientations + radii + slopes)
    down, right = offsets(*edge.places())
    counts = [
        angle_histogram(orientation(edge.pick(d_row), edge.pick(d_col)), orientations),
        radius_histogram(radius(down, right), right, radii),
        angle_histogram(slope(down, right), slopes),
    ]
    return np.concatenate(counts) / len(edge)


def _tangent(rise: Array, run: Array) -> Array:
    """``rise / run``, and +∞ wherever `run` is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        tangent = np.divide(rise, run, dtype=np.float64)
    tangent[run == 0] = np.inf
    return tangent


@cache
def _angle_limits(bins: int) -> Array:
    angles = np.pi * np.arange(2 - bins, bins, 2) / (2 * bins)
    return np.rint(np.tan(angles) * TANGENT_UNITS) / TANGENT_UNITS
