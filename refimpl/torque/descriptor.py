"""§3.3: the multi-scale torque (MST) descriptor."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..image import Array
from ..image.edges import C, edges
from .alignment import COMPASS, DIRECTIONS, LENGTH, SAMPLES, SCALES, SHIFTS, break_ties, headings
from .forces import UNIT, as_force, forces
from .integral import TorqueMaps, force_integrals, recentre
from .patches import Patches, area, check_patches, check_sides, extent, nearest_odd

# For each shift, the order in which to take a patch's samples; the centre stays last.
ORDERS = np.insert(SHIFTS[:, : DIRECTIONS * SAMPLES], DIRECTIONS * SAMPLES, DIRECTIONS * SAMPLES, 1)
CROWD = 1500  # Sampling one patch directly costs about as much as this many pixels of a map.
SPREAD = 31  # The maps share one border, so none is made for samples further out than this.
BLOCK = 128  # Patches sampled at once, so that their look-ups stay in cache.


def mst(
    image: ArrayLike, patches: Patches, *, align: bool = True, c: float = C, thin: bool = False
) -> Array:
    """The descriptor of each patch of an image (Xu et al. §3.3).

    `c` and `thin` go to `edges`, and the rest to `describe`.

    Returns
    -------
    (len(patches), 363) float64 array
    """
    return describe(forces(*edges(image, c=c, thin=thin)), patches, align=align)


def describe(
    force: Array, patches: Patches, *, align: bool = True, dtype: DTypeLike = np.float64
) -> Array:
    """Torque round each patch, at three scales along eight directions (clauses MST-1 to MST-6).

    Parameters
    ----------
    force : (2, rows, cols) integer array, as `forces` gives it
    patches : any patches centred in the image; their `torque` is not used
    align : shift the directions so that the first points at the centroid of the patch's edges

    Returns
    -------
    (len(patches), 363) array
        360 samples by scale, then direction, then distance; then the centre at each scale.
    """
    check_patches(patches, *as_force(force).shape[1:])
    descriptors = np.empty((len(patches), LENGTH), dtype)
    heading = headings(force, patches) if align else np.zeros(len(patches), int)
    for diagonal in (False, True):
        these = np.flatnonzero(patches.diagonal == diagonal)
        for part, sums, divisors in _sums(force, patches[these], diagonal, heading[these].clip(0)):
            torque = np.empty((len(part), LENGTH), dtype)
            rays = torque[:, :-SCALES].reshape(len(part), SCALES, -1)
            for scale, (values, divisor) in enumerate(zip(sums, divisors.T, strict=True)):
                values = np.divide(values, divisor[:, None], dtype=dtype)
                rays[:, scale], torque[:, scale - SCALES] = values[:, :-1], values[:, -1]
            descriptors[these[part]] = torque
    return break_ties(descriptors, heading)


def samples(height: int, width: int, *, diagonal: bool = False) -> Array:
    """The window behind each value of a patch's upright descriptor (clauses MST-1 to MST-3).

    Returns
    -------
    (363, 4) integer array: rows and columns from the patch's centre, then height and width
    """
    check_sides(height, width)
    sides = np.array([height, width])
    offsets = sample_offsets(sides[:1], sides[1:], diagonal)[:, 0].T
    table = np.dstack(np.broadcast_arrays(*offsets.T, *neighbouring_sides(sides)[..., None]))
    return np.vstack([*table[:, :-1], table[:, -1]])


def neighbouring_sides(side: Array) -> Array:
    """``(n, 3)`` sides a scale below, at and a scale above these (clause MST-1)."""
    below = np.minimum(nearest_odd(side / 2 ** (1 / 3)), side - 2)
    above = np.maximum(nearest_odd(side * 2 ** (1 / 3)), side + 2)
    return np.column_stack([np.maximum(below, 1), side, above])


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


class _Windows:
    """The geometry of the few windows that many patches share, worked out once for each."""

    def __init__(self, patches: Patches, diagonal: bool) -> None:
        key = (patches.height.astype(np.int64) << 32) + patches.width
        sides, self.of_patch, self.count = np.unique(key, return_inverse=True, return_counts=True)
        height, width = np.divmod(sides, 1 << 32)
        self.diagonal = diagonal
        self.offsets = sample_offsets(height, width, diagonal).astype(np.int32)
        self.heights, self.widths = neighbouring_sides(height), neighbouring_sides(width)
        self.divisors = 2 * UNIT * area(self.heights, self.widths, diagonal)
        self.reach = extent(self.heights[:, -1], self.widths[:, -1], diagonal)
        self.spread = self.offsets.max(axis=(0, 2))


def _sums(
    force: Array, patches: Patches, diagonal: bool, shift: Array
) -> Iterator[tuple[Array, Iterable[Array], Array]]:
    """For some patches at a time: their indices, ``(n, 121)`` sums at each scale, and divisors.

    Sums come from Eq. 7 either way: read off a whole map if a window has enough patches to pay for
    one, and otherwise worked out at the samples alone.
    """
    _, rows, cols = force.shape
    windows = _Windows(patches, diagonal)
    crowded = windows.count * CROWD > (rows + 2 * windows.spread) * (cols + 2 * windows.spread)
    crowded &= windows.spread <= SPREAD
    if crowded.any():
        yield from _from_maps(force, patches, windows, np.flatnonzero(crowded), shift)
    if not crowded.all():
        yield from _at_samples(force, patches, windows, ~crowded[windows.of_patch], shift)


def _from_maps(
    force: Array, patches: Patches, windows: _Windows, chosen: Array, shift: Array
) -> Iterator[tuple[Array, Iterable[Array], Array]]:
    border = windows.spread[chosen].max()
    padded = np.pad(force, [(0, 0), (border, border), (border, border)])
    maps = TorqueMaps(padded, windows.diagonal, windows.reach[chosen].max())
    sums = cache(lambda height, width: maps.sums(height, width).ravel())
    pitch = np.intp(padded.shape[2])
    centres = (patches.row + border) * pitch + patches.col + border
    steps = windows.offsets[0] * pitch + windows.offsets[1]
    for each in chosen:
        part = np.flatnonzero(windows.of_patch == each)
        index = steps[each][ORDERS].take(shift[part], axis=0)
        index += centres[part, None]
        scales = zip(windows.heights[each].tolist(), windows.widths[each].tolist(), strict=True)
        yield part, [sums(*s).take(index, mode="wrap") for s in scales], windows.divisors[[each]]


def _at_samples(
    force: Array, patches: Patches, windows: _Windows, chosen: Array, shift: Array
) -> Iterator[tuple[Array, Iterable[Array], Array]]:
    centres = np.array([patches.row, patches.col], np.int32)
    room = np.minimum(centres, np.array(force.shape[1:])[:, None] - 1 - centres)
    overhang = (windows.offsets.max(axis=2) + windows.reach)[:, windows.of_patch] - room
    margin = tuple(overhang[:, chosen].max(axis=1, initial=0).tolist())
    integrals = force_integrals(force, windows.diagonal, windows.reach.max(), margin)
    for part in np.array_split(np.flatnonzero(chosen), 1 + chosen.sum() // BLOCK):
        each = windows.of_patch[part]
        offsets = windows.offsets.reshape(2, -1).take(121 * each[:, None] + ORDERS[shift[part]], 1)
        row, col = centres[:, part, None] + offsets
        sides = windows.heights[each].T[..., None], windows.widths[each].T[..., None]
        yield part, recentre(integrals.at(row, col, *sides), row, col), windows.divisors[each]
