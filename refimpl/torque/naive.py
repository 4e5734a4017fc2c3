"""Torque as Eqs. 1 to 6 are written: the definition that the integral images must equal."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from .forces import forces
from .patches import check_sides, covers, extent, normalise


def naive_torque_sums(force: Array, height: int, width: int, *, diagonal: bool = False) -> Array:
    """``τ_c(P) = Σ cp × f(p)`` round every centre ``c`` (Xu et al. Eqs. 1 and 3–5, TORQUE-3).

    Takes and returns what `torque_sums` does, at a cost that grows with the window's area.
    """
    check_sides(height, width)
    _, rows, cols = force.shape
    down, right = np.minimum(extent(height, width, diagonal), (rows - 1, cols - 1)).tolist()
    padded = np.pad(force.astype(np.int64), [(0, 0), (down, down), (right, right)])
    sums = np.zeros((rows, cols), np.int64)
    for arm_row, arm_col in product(range(-down, down + 1), range(-right, right + 1)):
        if covers(arm_row, arm_col, height, width, diagonal):
            f_row, f_col = padded[:, down + arm_row :, right + arm_col :][:, :rows, :cols]
            sums += arm_row * f_col - arm_col * f_row
    return sums


def naive_torque_map(
    image: ArrayLike,
    height: int,
    width: int,
    *,
    diagonal: bool = False,
    c: float = C,
    thin: bool = False,
) -> Array:
    """`torque_map` by the definition: the same to the last bit, and far slower."""
    force = forces(*edges(image, c=c, thin=thin))
    sums = naive_torque_sums(force, height, width, diagonal=diagonal)
    return normalise(sums, height, width, diagonal)
