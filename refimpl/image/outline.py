"""The one rule for whether a picture has an outline: its steepest edge against its own noise."""

import numpy as np

from ..kernels.lengths import squared_length
from ..kernels.sobel import sobel
from . import Array

STEP = 4  # The Sobel magnitude of a sharp step of one grey level.
FAINTEST = 15 * STEP  # Rounding and JPEG's blocks can make edges up to this.
CERTAIN = 48 * STEP  # From here on, even texture that is as dense as noise counts.
NOISE_PEAK = 6  # Gaussian noise peaks at 4 to 5 times its median magnitude.


def squared_gradient(levels: Array) -> Array:
    """``G²`` at each pixel of some levels, taken as they are."""
    return squared_length(*sobel(levels))


def stands_out(squared: Array) -> bool:
    """Whether ``max G > 6 · median G``, which neither noise nor shading achieves (EDGE-4)."""
    quiet = squared < int(squared.max()) / NOISE_PEAK**2
    return bool(2 * np.count_nonzero(quiet) > squared.size)


def has_outline(squared: Array, steepest: int) -> bool:
    """Whether the greatest of these squared magnitudes is more than noise (clause EDGE-4)."""
    return steepest >= CERTAIN**2 or (steepest >= FAINTEST**2 and stands_out(squared))
