"""Algorithm 1: the maximal/minimal torque patch (MTP) detector."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from .extrema import THRESHOLD, Ladder, Peaks
from .forces import UNIT, as_force, forces
from .maps import torque_maps
from .patches import ASPECTS, Patches, area, fitting_scales, normalise, windows

Shaped = tuple[int, int, bool]  # A window's height and width, and whether it is diagonal.


def mtp(
    image: ArrayLike,
    *,
    scales: Sequence[int] | None = None,
    threshold: float = THRESHOLD,
    limit: int | None = None,
    c: float = C,
    thin: bool = False,
) -> Patches:
    """The patches of an image whose torque is an extremum (Xu et al. Alg. 1).

    `c` and `thin` go to `edges`, and the rest to `detect`.
    """
    force = forces(*edges(image, c=c, thin=thin))
    return detect(force, scales=scales, threshold=threshold, limit=limit)


def detect(
    force: Array,
    *,
    scales: Sequence[int] | None = None,
    threshold: float = THRESHOLD,
    limit: int | None = None,
) -> Patches:
    """Extrema of torque over space and scale, for all ten patch shapes (MTP-1 to MTP-7).

    Parameters
    ----------
    force : (2, rows, cols) integer array, as `forces` gives it
    scales : sides of the square patches, in pixels; by default 1/50 to 4/5 of the shorter side
    threshold : the least ``|torque|`` to report
    limit : keep this many patches, and any that tie with the last of them
    """
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be at least 1, or None for every patch, not {limit}")
    _, rows, cols = as_force(force).shape
    scales = fitting_scales(scales, rows, cols)
    found: dict[Shaped, Array] = {}
    for diagonal in (False, True) if scales and force.any() else ():
        for window, these in _search(force, scales, diagonal, threshold):
            if window in found:  # Small windows recur in several shapes (MTP-6).
                these = np.hstack([found[window], these])
                these = these[:, np.unique(these[0], return_index=True)[1]]
            found[window] = these

    index, sums = np.hstack([np.zeros((2, 0), int), *found.values()])
    sides = np.array(list(found), int).reshape(-1, 3).T
    which = np.repeat(np.arange(len(found)), [these.shape[1] for these in found.values()])
    if limit is not None:
        kept = np.flatnonzero(lottery(sums, area(*sides)[which], limit))
        index, sums, which = index[kept], sums[kept], which[kept]
    row, col = np.divmod(index, cols + 1)
    height, width, turned = sides.take(which, axis=1)
    return Patches(row, col, height, width, turned > 0, normalise(sums, height, width, turned))


def lottery(sums: Array, areas: Array, limit: int) -> Array:
    """Which patches a limit keeps: those with the lowest tickets, ties included (clause MTP-7).

    A ticket is a hash of the patch's own sum and area, so that the choice is spread evenly over
    the picture, and yet survives shifting, turning and inverting it.

    Returns
    -------
    (n,) bool array
    """
    if len(sums) <= limit:
        return np.ones(len(sums), bool)
    draw = (40503 * abs(sums.astype(np.int64)) + 12011 * areas.astype(np.int64)) % 65521
    ticket = draw * draw * areas
    return ticket <= np.partition(ticket, limit - 1)[limit - 1]


def _search(
    force: Array, scales: list[int], diagonal: bool, threshold: float
) -> Iterator[tuple[Shaped, Array]]:
    """Each window of five shapes, and its extrema as two rows: flat indices, and sums."""
    cols = force.shape[2]
    shapes = [[*map(tuple, windows(scales, aspect, diagonal).tolist())] for aspect in ASPECTS]
    ladders = [(shape, Ladder()) for shape in shapes]
    # The five ladders are climbed together, so that what their windows share is worked out once.
    for window, sums in torque_maps(force, chain(*shapes), diagonal):
        peaks = Peaks(sums[:, :cols], 2 * UNIT * area(*window, diagonal), threshold)
        for shape, ladder in ladders:
            if window in shape:
                ladder.climb(peaks)
    for shape, ladder in ladders:
        step, index, sums = ladder.extrema()
        found, ends = np.array([index, sums]), np.searchsorted(step, range(len(shape) + 1)).tolist()
        for (height, width), (start, stop) in zip(shape, pairwise(ends), strict=True):
            yield (height, width, diagonal), found[:, start:stop]
