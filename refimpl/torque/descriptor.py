"""§3.3: the multi-scale torque (MST) descriptor."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..image import Array
from ..image.edges import edges
from ..kernels.batches import groups
from ..kernels.stencils import Stencil
from .alignment import aligned
from .checks import as_patches
from .forces import as_force, forces
from .integral import sampled_sums
from .patches import Patches, normalise
from .sampling import CENTRES, LENGTH, ONE_SCALE, rays_of, samples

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
    descriptors = sampled_torque(force, patches, dtype)
    return aligned(force, patches, descriptors, in_place=True) if align else descriptors


def sampled_torque(force: Array, patches: Patches, dtype: DTypeLike) -> Array:
    """Upright descriptors: the torque of each of every patch's `samples` (Fig. 5, b and c)."""
    descriptors = _allocate(len(patches), dtype)
    rays = rays_of(descriptors)
    for diagonal in np.unique(patches.diagonal).tolist():
        stencils = stencils_of(patches, diagonal)
        for batch in sampled_sums(force, (patches.row, patches.col), stencils, diagonal):  # Eq. 7.
            heights, widths = batch.sides[:, :1], batch.sides[:, 1:]
            torque = normalise(batch.values, heights, widths, diagonal)  # Eq. 6.
            # It is (patches, 3 scales, 121 offsets): 120 along the rays, and then the centre.
            rays[batch.members] = torque[:, :, :-1]
            descriptors[batch.members, CENTRES] = torque[:, :, -1]
    return descriptors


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


def _allocate(count: int, dtype: DTypeLike) -> Array:
    most = MOST_BYTES // (LENGTH * np.dtype(dtype).itemsize)
    if count > most:
        raise ValueError(
            f"{count} patches are over the limit of {most} ({MOST_BYTES // 10**6} MB of "
            "descriptors) at once: detect them with a limit, or describe them a slice at a time"
        )
    return np.empty((count, LENGTH), dtype)
