"""§3.3: the multi-scale torque (MST) descriptor."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..image import Array
from ..image.edges import C, edges
from .alignment import LENGTH, SCALES, break_ties, headings
from .forces import as_force, forces
from .patches import Patches, as_patches, check_sides
from .sampling import Sampler, neighbouring_sides, sample_offsets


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
    patches = as_patches(patches, *as_force(force).shape[1:])
    descriptors = np.empty((len(patches), LENGTH), dtype)
    heading = headings(force, patches) if align else np.zeros(len(patches), int)
    for diagonal in map(bool, np.unique(patches.diagonal)):
        these = np.flatnonzero(patches.diagonal == diagonal)
        sampler = Sampler(force, patches[these], diagonal, heading[these].clip(0))
        for part, sums, divisors in sampler:
            torque = np.empty((len(part), LENGTH), dtype)
            rays = torque[:, :-SCALES].reshape(len(part), SCALES, -1)
            for scale, (values, divisor) in enumerate(zip(sums, divisors, strict=True)):
                values = np.divide(values, divisor, dtype=dtype)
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
    table = np.dstack(np.broadcast_arrays(*offsets.T, *neighbouring_sides(sides).T[..., None]))
    return np.vstack([*table[:, :-1], table[:, -1]])
