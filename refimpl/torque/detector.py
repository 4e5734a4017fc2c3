"""Algorithm 1: the maximal/minimal torque patch (MTP) detector."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from ..kernels.batches import first_of_each
from ..kernels.maps import Maps
from ..kernels.windows import Window
from .extrema import THRESHOLD, check_threshold, extrema
from .forces import as_force, forces
from .integral import recentred, torque_tables
from .patches import ASPECTS, Patches, area, fitting_scales, normalise, windows

Found = tuple[list[Window], Array]  # A ladder; and its extrema's steps, rows, columns and sums.


def mtp(
    image: ArrayLike,
    *,
    scales: Sequence[int] | None = None,
    threshold: float = THRESHOLD,
    all_sizes: bool = False,
    limit: int | None = None,
    c: float = C,
    thin: bool = True,
) -> Patches:
    """The patches of an image whose torque is an extremum (Xu et al. Alg. 1).

    `c` and `thin` go to `edges`, and the patches remember them. The rest go to `detect`.
    """
    force = forces(*edges(image, c=c, thin=thin))
    patches = detect(force, scales=scales, threshold=threshold, all_sizes=all_sizes, limit=limit)
    return replace(patches, c=c, thin=thin)


def detect(
    force: Array,
    *,
    scales: Sequence[int] | None = None,
    threshold: float = THRESHOLD,
    all_sizes: bool = False,
    limit: int | None = None,
) -> Patches:
    """Extrema of torque over space and scale, for all ten patch shapes (MTP-1 to MTP-7).

    Parameters
    ----------
    force : (2, rows, cols) integer array, as `forces` gives it
    scales : sides of the square patches, in pixels; by default 1/50 to 4/5 of the shorter side
    threshold, all_sizes : as in `extrema`
    limit : keep an even sample of this many patches, by `lottery`; the paper keeps them all
    """
    check_threshold(threshold)
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be at least 1, or None for every patch, not {limit}")
    force = as_force(force)
    scales = fitting_scales(scales, *force.shape[1:])
    found = algorithm_1(force, scales, threshold, all_sizes) if scales and force.any() else ()
    row, col, height, width, diagonal, sums = _each_once(list(found))
    patches = Patches(row, col, height, width, diagonal, normalise(sums, height, width, diagonal))
    if limit is None:
        return patches
    return patches[np.flatnonzero(lottery(sums, area(height, width, diagonal), limit))]


def algorithm_1(
    force: Array, scales: list[int], threshold: float, all_sizes: bool
) -> Iterator[Found]:
    """The paper's three steps, for each of five aspects, upright and then diagonal (MTP-6)."""
    for diagonal in (False, True):
        ladders = [_ladder(scales, aspect, diagonal) for aspect in ASPECTS]
        tables = torque_tables(force, [window for ladder in ladders for window in ladder])
        for ladder in ladders:
            # Step 1: the torque of every size of this shape at every pixel, by Eqs. 7 and 6.
            sums = Maps(tables.everywhere(window, recentred) for window in ladder)
            heights, widths, _ = np.transpose(ladder)
            torque = normalise(sums, heights, widths, diagonal)
            # Steps 2 and 3: its extrema over space and scale, if they reach the threshold.
            places = extrema(torque, threshold=threshold, all_sizes=all_sizes)
            yield ladder, np.array([*places, sums[places]])


def lottery(sums: Array, areas: Array, limit: int) -> Array:
    """Which patches a limit keeps: those with the lowest tickets, ties included (clause MTP-7).

    This is ours, not the paper's. A ticket is a hash of the patch's own sum and area, so that the
    choice is spread evenly over the picture, and yet survives shifting, turning and inverting it.

    Returns
    -------
    (n,) bool array
    """
    if len(sums) <= limit:
        return np.ones(len(sums), bool)
    sums, areas, last = sums.astype(np.int64), areas.astype(np.int64), int(limit) - 1
    draw = (40503 * abs(sums) + 12011 * areas) % 65521
    ticket = draw * draw * areas
    return ticket <= np.partition(ticket, last)[last]


def _ladder(scales: list[int], aspect: int, diagonal: bool) -> list[Window]:
    return [Window(h, w, diagonal) for h, w in windows(scales, aspect, diagonal).tolist()]


def _each_once(found: list[Found]) -> tuple[Array, ...]:
    """Rows, columns, heights, widths, diagonals and sums, though shapes share small windows."""
    numbers: dict[Window, int] = {}  # In order of first appearance.
    parts = [np.zeros((4, 0), np.int64)]
    for ladder, (step, *rest) in found:
        number = np.array([numbers.setdefault(window, len(numbers)) for window in ladder])
        parts.append(np.array([number[step], *rest]))
    every = np.hstack(parts)
    number, row, col, sums = every.take(first_of_each(*every[:3]), axis=1)
    height, width, diagonal = np.array(list(numbers), np.int64).reshape(-1, 3).T.take(number, 1)
    return row, col, height, width, diagonal != 0, sums
