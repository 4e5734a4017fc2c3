"""§3.3: the multi-scale torque (MST) descriptor."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..image import Array
from ..image.edges import edges
from ..kernels.batches import groups
from ..kernels.columns import Grouped
from ..kernels.stencils import Stencil
from .alignment import aligned
from .checks import as_patches
from .forces import as_force, forces
from .integral import room_for_sums, sums_around
from .patches import Patches, normalise
from .sampling import CENTRES, LENGTH, ONE_SCALE, SCALE, neighbouring_sides, rays_of, samples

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
    heights, widths = neighbouring_sides(patches.height).T, neighbouring_sides(patches.width).T
    sums = room_for_sums((len(patches), LENGTH), heights, widths)
    sample(force, patches, out=sums)  # Fig. 5, b and c, by Eq. 7.
    if align:
        aligned(force, patches, sums, in_place=True)  # Fig. 5 d.
    # Eq. 6 can wait till last: it divides all of a scale's sums by one number, wherever they stand.
    return normalise(Grouped(sums, SCALE, dtype), heights, widths, patches.diagonal[:, None])


def sample(force: Array, patches: Patches, out: Array) -> None:
    """Fill an ``(n, 363)`` array with the sums of Eq. 5 over each of every patch's `samples`."""
    rays = rays_of(out)
    for diagonal in np.unique(patches.diagonal).tolist():
        stencils = stencils_of(patches, diagonal)
        for members, sums in sums_around(force, (patches.row, patches.col), stencils, diagonal):
            # They are (members, 3 scales, 121 offsets): 120 along the rays, and then the centre.
            rays[members] = sums[:, :, :-1]
            out[members, CENTRES] = sums[:, :, -1]


def stencils_of(patches: Patches, diagonal: bool) -> list[Stencil]:
    """The `samples` of each size of upright or of diagonal patch, and the patches of that size."""
    [chosen] = np.nonzero(patches.diagonal == diagonal)
    by_size = [chosen[same] for same in groups(patches.height[chosen], patches.width[chosen])]
    first = [members[0] for members in by_size]
    layouts = samples(patches.height[first], patches.width[first], diagonal)
    # All three scales share their offsets, and all of a scale's samples share their window.
    return [
        Stencil(offsets=layout[ONE_SCALE, :2], sides=layout[CENTRES, 2:], members=members)
        for layout, members in zip(layouts, by_size, strict=True)
    ]


def _check_count(count: int, dtype: DTypeLike) -> None:
    most = MOST_BYTES // (LENGTH * np.dtype(dtype).itemsize)
    if count > most:
        raise ValueError(
            f"{count} patches are over the limit of {most} ({MOST_BYTES // 10**6} MB of "
            "descriptors) at once: detect them with a limit, or describe them a slice at a time"
        )
