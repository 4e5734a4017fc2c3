"""Box totals round many centres, each with a *stencil*: a few windows, each at many offsets."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from . import Array
from .batches import VALUES, batches
from .boxes import BoxMaps, Formula, affine_parts
from .integrals import Layout, exact_dtype
from .scratch import scratch
from .windows import Pair, Window, leverage, overhang

CROWD = 8  # Looking up one offset costs about as much as this many pixels of a map.
SPREAD = 24  # The maps share one border, so none is made for offsets longer than this.


class Stencil(NamedTuple):
    offsets: Array
    """(m, 2) rows and columns from a centre."""
    sides: Array
    """(k, 2) heights and widths of the windows to place at every offset."""
    members: Array
    """(n,) indices of the centres that have this stencil."""


class Batch(NamedTuple):
    members: Array
    """(n,) indices of a few centres that have one stencil."""
    values: Array
    """(n, k, m) results, by member, window and offset."""


Found = Iterator[Batch]


def box_totals_around(
    planes: Sequence[Array],
    centre: Pair,
    stencils: Sequence[Stencil],
    formula: Formula,
    *,
    diagonal: bool,
    at_most: int,
) -> Found:
    """A formula of the planes' totals over every window of every stencil, a batch at a time.

    `at_most` and `formula` are as in `boxes`. A stencil with very many members reads the formula
    off whole maps of it, which hold the same integers and then cost less.
    """
    pixels = int(np.prod(np.add(planes[0].shape, 2 * SPREAD)))
    crowded: list[Stencil] = []
    sparse: list[Stencil] = []
    for stencil in stencils:
        many = CROWD * len(stencil.members) * len(stencil.offsets) > pixels
        (crowded if many and abs(stencil.offsets).max() <= SPREAD else sparse).append(stencil)
    if sparse:
        yield from _looked_up(planes, at_most, diagonal, centre, sparse, formula)
    if crowded:
        yield from _off_maps(planes, at_most, diagonal, centre, crowded, formula)


def _looked_up(
    planes: Sequence[Array],
    at_most: int,
    diagonal: bool,
    centre: Pair,
    stencils: list[Stencil],
    formula: Formula,
) -> Found:
    down, right = np.array([stencil.offsets for stencil in stencils]).transpose(2, 0, 1)
    heights, widths = np.array([stencil.sides for stencil in stencils]).transpose(2, 0, 1)
    windows = Window(heights, widths, diagonal)
    members = [stencil.members for stencil in stencils]
    furthest = _extremes(centre[0], members, down), _extremes(centre[1], members, right)
    shape, dtype = planes[0].shape, exact_dtype(at_most * leverage(windows))
    layout = Layout(shape, overhang(shape, windows, furthest), diagonal)
    tables = layout.tables(affine_parts(planes, formula, dtype), dtype, interleaved=True)

    # Corners are counted from each stencil's first, so that they can be starts of slices.
    corners = np.stack(layout.corners(windows), axis=2)
    first = corners.min(axis=(1, 2))
    corners -= first[:, None, None]
    steps = down * layout.pitch + right + first[:, None]
    start = (centre[0] * layout.pitch + centre[1])[:, None]
    # A cell's four values are weighed by ``(1, row, col, 0)``: the centre's, plus the offset's.
    at_centre = np.stack(np.broadcast_arrays(1, *centre, 0), axis=-1).astype(dtype)
    at_offset = np.stack(np.broadcast_arrays(0, down, right, 0), axis=-1).astype(dtype)
    size = 2 * down.shape[1]  # Of a member, in batches: a look-up moves several values.
    room = scratch(2, 4 * (VALUES + size), dtype)
    for number, (offsets, sides, members_here) in enumerate(stencils):
        for batch in batches(len(members_here), size):
            these = members_here[batch]
            cells = start[these] + steps[number]
            weights = at_centre.take(these, axis=0).repeat(len(offsets), axis=0)
            weights = weights.reshape(*cells.shape, 4)
            weights += at_offset[number]
            totals, spare = room[:, : weights.size].reshape(2, *weights.shape)
            results = np.empty((len(sides), *cells.shape), dtype)
            for result, four in zip(results, corners[number].tolist(), strict=True):
                _look_up(tables, cells, four, totals, spare)
                totals *= weights
                _add_fours(totals, result, spare)
            yield Batch(these, results.swapaxes(0, 1))


def _look_up(tables: Array, cells: Array, corners: list[int], out: Array, spare: Array) -> None:
    """``(n, m, 4)`` totals, from interleaved tables, of one window at these cells."""
    a, b, c, d = corners
    tables[a:].take(cells, 0, out, "wrap")  # None wraps; this mode checks fastest.
    out -= tables[b:].take(cells, 0, spare, "wrap")
    out -= tables[c:].take(cells, 0, spare, "wrap")
    out += tables[d:].take(cells, 0, spare, "wrap")


def _add_fours(values: Array, out: Array, spare: Array) -> None:
    """``values.sum(axis=-1)``, which NumPy is slow at when that axis is only 4 long."""
    flat, pairs = values.ravel(), spare.ravel()
    np.add(flat[:-2], flat[2:], out=pairs[:-2])
    np.add(pairs[0::4], pairs[1::4], out=out.ravel())


def _extremes(place: Array, members: list[Array], offsets: Array) -> Array:
    """Along one axis, ``(2, stencils, 1)`` least and greatest coordinates that are sampled."""
    starts = np.cumsum([0, *map(len, members[:-1])])
    places = place[np.concatenate(members)]
    least = np.minimum.reduceat(places, starts) + offsets.min(axis=1)
    greatest = np.maximum.reduceat(places, starts) + offsets.max(axis=1)
    return np.array([least, greatest])[..., None]


def _off_maps(
    planes: Sequence[Array],
    at_most: int,
    diagonal: bool,
    centre: Pair,
    stencils: list[Stencil],
    formula: Formula,
) -> Found:
    border = max(int(abs(stencil.offsets).max()) for stencil in stencils)
    wanted = [[Window(h, w, diagonal) for h, w in stencil.sides.tolist()] for stencil in stencils]
    source = BoxMaps(planes, chain(*wanted), formula, at_most=at_most, border=border)
    for (offsets, _, members), windows in zip(stencils, wanted, strict=True):
        maps = source.stack(windows)
        steps = (offsets[:, 0] + border + 1) * maps.pitch + offsets[:, 1] + border + 1
        start = (centre[0][members] * maps.pitch + centre[1][members])[:, None]
        for batch in batches(len(members), len(offsets)):
            cells = start[batch] + steps
            results = np.array([layer.flat.take(cells, mode="wrap") for layer in maps.layers])
            yield Batch(members[batch], results.swapaxes(0, 1))
