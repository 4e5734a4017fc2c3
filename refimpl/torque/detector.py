"""Algorithm 1: the maximal/minimal torque patch (MTP) detector."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from ..kernels.batches import first_of_each
from ..kernels.boxes import BoxMaps
from ..kernels.windows import Window
from .extrema import THRESHOLD, check_threshold, extrema
from .forces import as_force, forces
from .integral import sum_maps
from .limit import lottery
from .patches import ASPECTS, Patches, area, fitting_scales, normalise, windows


class Found(NamedTuple):
    """One shape's windows, and its extrema as ``(n,)`` arrays; `step` says which window."""

    ladder: list[Window]
    step: Array
    row: Array
    col: Array
    sums: Array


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

    `c`, the share of the strongest gradient that an edge must reach, and `thin` go to `edges`, and
    the patches remember them. The rest go to `detect`.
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
    scales : sides of the square patches, in pixels; by default `default_scales`
    threshold : the least ``|torque|`` to report
    all_sizes : a patch must beat every size at its centre (§3.1), and not just the next two
    limit : keep about this many patches, mostly small ones, by `lottery`; the paper keeps all
    """
    check_threshold(threshold)
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be at least 1, or None for every patch, not {limit}")
    force = as_force(force)
    scales = fitting_scales(scales, *force.shape[1:])
    found: list[Found] = []
    if scales and force.any():
        found += five_aspects(force, scales, threshold, all_sizes, diagonal=False)
        found += five_aspects(force, scales, threshold, all_sizes, diagonal=True)
    row, col, height, width, diagonal, sums = _each_once(found)
    patches = Patches(row, col, height, width, diagonal, normalise(sums, height, width, diagonal))
    if limit is None:
        return patches
    return patches[np.flatnonzero(lottery(sums, area(height, width, diagonal), limit))]


def five_aspects(
    force: Array, scales: list[int], threshold: float, all_sizes: bool, *, diagonal: bool
) -> list[Found]:
    """`algorithm_1` for each upright shape, or for each diagonal one (clause MTP-6)."""
    ladders = [_ladder(scales, aspect, diagonal) for aspect in ASPECTS]
    maps = sum_maps(force, [window for ladder in ladders for window in ladder])
    return [algorithm_1(maps, ladder, threshold, all_sizes) for ladder in ladders]


def algorithm_1(maps: BoxMaps, ladder: list[Window], threshold: float, all_sizes: bool) -> Found:
    """The paper's three steps for one shape, whose sizes, smallest first, are the `ladder`."""
    # Step 1: the torque of every size at every pixel, by Eq. 7 and then Eq. 6.
    sums = maps.stack(ladder)  # It can be divided and indexed as a (sizes, rows, cols) array.
    heights = np.array([window.height for window in ladder])[:, None, None]
    widths = np.array([window.width for window in ladder])[:, None, None]
    torque = normalise(sums, heights, widths, ladder[0].diagonal)
    # Steps 2 and 3: its extrema over space and scale, if they reach the threshold.
    step, row, col = extrema(torque, threshold=threshold, all_sizes=all_sizes)
    return Found(ladder, step, row, col, sums[step, row, col])


def _ladder(scales: list[int], aspect: int, diagonal: bool) -> list[Window]:
    return [Window(h, w, diagonal) for h, w in windows(scales, aspect, diagonal).tolist()]


def _each_once(found: list[Found]) -> tuple[Array, ...]:
    """Every shape's extrema as rows, columns, heights, widths, diagonals and sums.

    Shapes never compete, but they share their smallest windows, so any repeat of a window, row and
    column is dropped. The rest come in order of those three.
    """
    distinct = list(dict.fromkeys(window for shape in found for window in shape.ladder))
    number_of = {window: number for number, window in enumerate(distinct)}
    columns = [np.zeros((4, 0), np.int64)]
    for shape in found:
        numbers = np.array([number_of[window] for window in shape.ladder])
        columns.append(np.array([numbers[shape.step], shape.row, shape.col, shape.sums]))
    number, row, col, sums = np.hstack(columns)
    kept = first_of_each(number, row, col)  # Indices.
    heights, widths, diagonals = np.array(distinct, np.int64).reshape(-1, 3).T
    row, col, number, sums = row[kept], col[kept], number[kept], sums[kept]
    return row, col, heights[number], widths[number], diagonals[number] != 0, sums
