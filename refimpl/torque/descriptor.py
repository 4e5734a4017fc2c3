"""§3.3: the multi-scale torque (MST) descriptor."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..image import Array
from ..image.edges import edges
from ..kernels.batches import groups
from ..kernels.boxes import room_for
from ..kernels.columns import Grouped
from ..kernels.stencils import Stencil
from .alignment import aligned
from .checks import as_patches
from .forces import UNIT, as_force, forces
from .integral import sums_around
from .patches import Patches, normalise
from .sampling import CENTRES, LENGTH, ONE_SCALE, SCALE_OF, neighbouring_sides, rays_of, samples

MOST_BYTES = 750_000_000  # Of the descriptors from one call.


def mst(
    image: ArrayLike,
    patches: Patches,
    *,
    align: bool = True,
    c: float | None = None,
    thin: bool | None = None,
) -> Array:
    """The descriptor of each patch of an image (Xu et al. §3.3).

    `c` and `thin` go to `edges`, and by default are those that the patches were found with.
    The rest go to `describe`.

    Returns
    -------
    (len(patches), 363) float64 array
    """
    c = patches.c if c is None else c
    thin = patches.thin if thin is None else thin
    return describe(forces(*edges(image, c=c, thin=thin)), patches, align=align)


def describe(
    force: Array, patches: Patches, *, align: bool = True, dtype: DTypeLike = np.float64
) -> Array:
    """Torque round each patch, at three scales along eight directions (clauses MST-1 to MST-7).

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
    force = as_force(force)
    patches = as_patches(patches, *force.shape[1:])
    _check_count(len(patches), dtype)
    sums = sampled_sums(force, patches)  # Fig. 5, b and c.
    if align:
        aligned(force, patches, sums, in_place=True)  # Fig. 5 d, which keeps each to its scale.
    return normalised(sums, patches, dtype)


def sampled_sums(force: Array, patches: Patches) -> Array:
    """The ``(n, 363)`` sums of Eq. 5, by Eq. 7, over each of every patch's `samples`."""
    sides = neighbouring_sides(patches.height), neighbouring_sides(patches.width)
    sums = room_for((len(patches), LENGTH), *(each.max(initial=1) for each in sides), at_most=UNIT)
    rays = rays_of(sums)
    for diagonal in np.unique(patches.diagonal).tolist():
        stencils = stencils_of(patches, diagonal)
        for members, found in sums_around(force, (patches.row, patches.col), stencils, diagonal):
            # `found` is (members, 3 scales, 121 offsets): 120 along the rays, and then the centre.
            rays[members] = found[:, :, :-1]
            sums[members, CENTRES] = found[:, :, -1]
    return sums


def normalised(sums: Array, patches: Patches, dtype: DTypeLike) -> Array:
    """The torque of each of those sums: Eq. 6, with the sides of that value's own scale."""
    heights, widths = neighbouring_sides(patches.height).T, neighbouring_sides(patches.width).T
    # These are (n, 3). `Grouped` makes the next line give the (n, 363) array, in this `dtype`, of
    # ``normalise(sums, heights[:, SCALE_OF], widths[:, SCALE_OF], ...)``.
    return normalise(Grouped(sums, SCALE_OF, dtype), heights, widths, patches.diagonal[:, None])


def stencils_of(patches: Patches, diagonal: bool) -> list[Stencil]:
    """The `samples` of each size of upright or of diagonal patch, and the patches of that size."""
    [chosen] = np.nonzero(patches.diagonal == diagonal)
    by_size = [chosen[same] for same in groups(patches.height[chosen], patches.width[chosen])]
    first = [members[0] for members in by_size]
    layouts = samples(patches.height[first], patches.width[first], diagonal)
    offsets = layouts[:, ONE_SCALE, :2]  # (sizes, 121, 2): all three scales share them.
    sides = layouts[:, CENTRES, 2:]  # (sizes, 3, 2): all of a scale's samples share their window.
    return list(map(Stencil, offsets, sides, by_size))


def _check_count(count: int, dtype: DTypeLike) -> None:
    most = MOST_BYTES // (LENGTH * np.dtype(dtype).itemsize)
    if count > most:
        raise ValueError(
            f"{count} patches are over the limit of {most} ({MOST_BYTES // 10**6} MB of "
            "descriptors) at once: detect them with a limit, or describe them a slice at a time"
        )
