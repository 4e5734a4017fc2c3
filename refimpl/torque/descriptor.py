"""§3.3: the multi-scale torque (MST) descriptor."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..image import Array
from ..image.edges import edges
from ..kernels.batches import groups
from ..kernels.columns import borrowed, divide_by_group
from ..kernels.stencils import Stencil
from .alignment import aligned
from .checks import as_patches
from .forces import as_force, forces
from .integral import sum_dtype, sums_around
from .patches import Patches, divisor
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
    descriptors = _allocate(len(patches), dtype)
    sums = _room_for_sums(descriptors, patches)
    sample(force, patches, out=sums)  # Fig. 5, b and c.
    if align:  # Fig. 5 d. A shift keeps each value within its scale, so Eq. 6 can come after it.
        aligned(force, patches, sums, in_place=True)
    return normalised(sums, patches, out=descriptors)


def sample(force: Array, patches: Patches, out: Array) -> None:
    """Fill ``(n, 363)`` `out` with Eq. 5's sum, by Eq. 7, over each of every patch's `samples`."""
    rays = rays_of(out)  # A view.
    for diagonal in np.unique(patches.diagonal).tolist():
        stencils = stencils_of(patches, diagonal)
        for members, found in sums_around(force, (patches.row, patches.col), stencils, diagonal):
            # `found` is (members, 3 scales, 121 offsets): 120 along the rays, and then the centre.
            rays[members] = found[:, :, :-1]
            out[members, CENTRES] = found[:, :, -1]


def normalised(sums: Array, patches: Patches, out: Array) -> Array:
    """The torque of each of those sums: Eq. 6, with the sides of that value's own scale."""
    heights, widths = neighbouring_sides(patches.height).T, neighbouring_sides(patches.width).T
    divisors = divisor(heights, widths, patches.diagonal[:, None])  # (n, 3 scales).
    divide_by_group(sums, divisors, SCALE_OF, out)  # out[:] = sums / divisors[:, SCALE_OF]
    return out


def stencils_of(patches: Patches, diagonal: bool) -> list[Stencil]:
    """A stencil for each size of upright patch, or of diagonal one.

    Patches of one size have the same `samples`, and a *stencil* says them once: the 121 `offsets`
    from the centre, which all scales share; the `sides` of each scale's window; and the `members`,
    which are the indices of the patches that have that size.
    """
    [chosen] = np.nonzero(patches.diagonal == diagonal)
    same_sizes = groups(patches.height[chosen], patches.width[chosen])  # Indices, by equal sides.
    members = [chosen[same] for same in same_sizes]
    one_of_each = [indices[0] for indices in members]
    layouts = samples(patches.height[one_of_each], patches.width[one_of_each], diagonal)
    offsets, sides = np.split(layouts, 2, axis=-1)  # Each is (sizes, 363, 2).
    offsets, sides = offsets.take(ONE_SCALE, axis=1), sides[:, CENTRES]  # One centre a scale.
    return [Stencil(offsets[size], sides[size], members[size]) for size in range(len(members))]


def _room_for_sums(descriptors: Array, patches: Patches) -> Array:
    """An empty ``(n, 363)`` array of integers. To save memory, it borrows the descriptors' own."""
    *_, tallest = neighbouring_sides(patches.height.max(initial=1))
    *_, widest = neighbouring_sides(patches.width.max(initial=1))
    return borrowed(descriptors, sum_dtype(tallest, widest))


def _allocate(count: int, dtype: DTypeLike) -> Array:
    most = MOST_BYTES // (LENGTH * np.dtype(dtype).itemsize)
    if count > most:
        raise ValueError(
            f"{count} patches are over the limit of {most} ({MOST_BYTES // 10**6} MB of "
            "descriptors) at once: detect them with a limit, or describe them a slice at a time"
        )
    return np.empty((count, LENGTH), dtype)
