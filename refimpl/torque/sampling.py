"""Where an MST descriptor's samples lie, and their sums for many patches at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from ..image import Array
from .alignment import COMPASS, DIRECTIONS, SAMPLES, SCALES, SHIFTS
from .forces import UNIT
from .integral import force_planes, recentre
from .maps import torque_maps
from .patches import Patches, area, extent, nearest_odd
from .tables import Integrals

# For each shift, the order in which to take a patch's samples; the centre stays last.
ORDERS = np.insert(SHIFTS[:, : DIRECTIONS * SAMPLES], DIRECTIONS * SAMPLES, DIRECTIONS * SAMPLES, 1)
CROWD = 1500  # Sampling one patch directly costs about as much as this many pixels of its maps.
SPREAD = 31  # The maps share one border, so none is made for samples further out than this.
BLOCK = 128  # Patches sampled at once, so that their look-ups stay in cache.

# Some patches' indices, their (n, 121) sums at each scale, and what to divide each scale's by.
Sampled = tuple[Array, Iterable[Array], Array]


def neighbouring_sides(side: Array) -> Array:
    """``(3, n)`` sides a scale below, at and a scale above these (clause MST-1)."""
    below = np.minimum(nearest_odd(side / 2 ** (1 / 3)), side - 2)
    above = np.maximum(nearest_odd(side * 2 ** (1 / 3)), side + 2)
    return np.array([np.maximum(below, 1), side, above])


def sample_offsets(height: Array, width: Array, diagonal: bool) -> Array:
    """``(2, n, 121)`` rows and columns from each centre to its samples, itself last (MST-2)."""
    down, right = COMPASS.T
    if diagonal:
        down, right = np.sign(down + right), np.sign(down - right)
    # Samples are a sixteenth of a side apart, or about a pixel if that is more.
    u, v = (
        np.outer(np.maximum(side, 24 if diagonal else 16), np.outer(sign, range(1, SAMPLES + 1)))
        for side, sign in ((height, down), (width, right))
    )
    in_32nds = np.array([u + v, u - v] if diagonal else [2 * u, 2 * v])
    return np.pad(np.sign(in_32nds) * ((abs(in_32nds) + 16) // 32), [(0, 0), (0, 0), (0, 1)])


class Sampler:
    """Yields the sums of patches that are all upright or all diagonal, each turned by its `shift`.

    Sums come from Eq. 7 either way: read off whole maps if a size has enough patches to pay for
    them, and otherwise worked out at the samples alone. A *size* is the number of one of the
    distinct pairs of sides, and `heights`, `widths` and `divisors` are ``(scales, sizes)``.
    """

    def __init__(self, force: Array, patches: Patches, diagonal: bool, shift: Array) -> None:
        self.force, self.diagonal, self.shift = force, diagonal, shift
        self.centre = np.array([patches.row, patches.col], np.int32)
        # Many patches share a few sizes, so the geometry is worked out once for each.
        sides, self.size = np.unique((patches.height << 32) + patches.width, return_inverse=True)
        height, width = np.divmod(sides, 1 << 32)
        self.heights, self.widths = neighbouring_sides(height), neighbouring_sides(width)
        self.divisors = 2 * UNIT * area(self.heights, self.widths, diagonal)
        self.offsets = sample_offsets(height, width, diagonal).astype(np.int32)
        self.spread = self.offsets.max(axis=2)

    def __iter__(self) -> Iterator[Sampled]:
        _, rows, cols = self.force.shape
        crowded = CROWD * np.bincount(self.size) > (rows + 2 * SPREAD) * (cols + 2 * SPREAD)
        crowded &= self.spread.max(axis=0) <= SPREAD
        if crowded.any():
            yield from self._off_maps(np.flatnonzero(crowded))
        if not crowded.all():
            yield from self._directly(~crowded[self.size])

    def _off_maps(self, sizes: Array) -> Iterator[Sampled]:
        border = self.spread[:, sizes].max()
        padded = np.pad(self.force, [(0, 0), (border, border), (border, border)])
        wanted_by, maps_of = defaultdict(list), defaultdict(list)
        for size in sizes.tolist():
            for height, width in zip(self.heights[:, size], self.widths[:, size], strict=True):
                wanted_by[int(height), int(width)].append(size)
        # A size is served as soon as it has its three maps, so that few are held at once.
        for window, sums in torque_maps(padded, wanted_by, self.diagonal):
            for size in wanted_by[window]:
                maps_of[size].append(sums)
                if len(maps_of[size]) == SCALES:
                    yield from self._read(size, maps_of.pop(size), border)

    def _read(self, size: int, maps: list[Array], border: int) -> Iterator[Sampled]:
        [pitch] = {sums.shape[1] for sums in maps}  # Such small windows share a table.
        flat = np.array([pitch, 1])  # Takes a row and a column to an index.
        steps = (flat @ self.offsets[:, size] + border * (pitch + 1)).take(ORDERS)
        for part in _blocks(self.size == size, 3 * BLOCK):
            index = steps.take(self.shift[part], axis=0)
            index += (flat @ self.centre.take(part, axis=1))[:, None]
            yield part, (sums.take(index, mode="wrap") for sums in maps), self.divisors[:, size]

    def _directly(self, chosen: Array) -> Iterator[Sampled]:
        largest = self.heights[-1], self.widths[-1], self.diagonal
        room = np.minimum(self.centre, np.array(self.force.shape[1:])[:, None] - 1 - self.centre)
        overhang = (self.spread + extent(*largest)).take(self.size, axis=1) - room
        margin = overhang.max(axis=1, initial=0, where=chosen)
        integrals = Integrals(force_planes(self.force, *largest), self.diagonal, margin)
        corners = np.array(integrals.corners(self.heights, self.widths))[..., None]
        layouts = self.offsets.take(ORDERS, axis=2).reshape(2, -1, ORDERS.shape[1])
        for part in _blocks(chosen, BLOCK):
            size = self.size[part]
            offsets = layouts.take(DIRECTIONS * size + self.shift[part], axis=1)
            row, col = offsets + self.centre.take(part, axis=1)[..., None]
            totals = integrals.at(row, col, corners.take(size, axis=2))
            yield part, recentre(totals, row, col), self.divisors.take(size, axis=1)[..., None]


def _blocks(mask: Array, size: int) -> Iterator[Array]:
    [which] = mask.nonzero()
    return (which[start : start + size] for start in range(0, len(which), size))
