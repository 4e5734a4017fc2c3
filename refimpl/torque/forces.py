"""Eq. 2: a unit force along every edge."""

import numpy as np

from ..image import Array
from ..image.edges import squared_magnitude

UNIT = 64  # Forces are integers of this length, so that no sum depends on its order.


def forces(d_row: Array, d_col: Array, halves: Array, *, soft: int = 0) -> Array:
    """``f = ∇I⊥ / |∇I|`` on edges and zero elsewhere (Xu et al. Eq. 2, FORCE-1 to FORCE-3).

    Parameters
    ----------
    d_row, d_col, halves : (rows, cols) arrays, as `edges` gives them
    soft : if not 0, departs from Eq. 2 by dividing by ``sqrt(|∇I|² + soft²)``

    Returns
    -------
    (2, rows, cols) int8 array
        Row and column components. They run anticlockwise round a bright shape.
    """
    on = np.flatnonzero(halves != 0)
    down, right = d_row.take(on), d_col.take(on)
    scale = (UNIT / 2) * halves.take(on) / np.sqrt(squared_magnitude(down, right) + float(soft**2))
    force = np.zeros((2, *halves.shape), np.int8)
    force[0].ravel()[on] = np.rint(scale * right)
    force[1].ravel()[on] = np.rint(scale * -down)
    return force


def as_force(force: Array) -> Array:
    """Check forces that come from outside: exact sums rely on their being small integers."""
    if force.ndim != 3 or len(force) != 2 or force.dtype.kind != "i" or not force.size:
        raise ValueError(f"forces are (2, rows, cols) integers, not {force.shape} {force.dtype}")
    if force.min() < -UNIT or force.max() > UNIT:
        raise ValueError(f"forces have a length of at most {UNIT}: make them with forces()")
    return force
