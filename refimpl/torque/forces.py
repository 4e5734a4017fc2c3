"""Eqs. 1 to 3: a unit force along every edge, and its torque about a point."""

import numpy as np

from ..image import Array
from ..image.edges import squared_magnitude
from ..kernels.pixels import Pixels
from ..kernels.windows import Pair

UNIT = 64  # Forces are integers of this length, so that no sum depends on its order.


def cross(arm: Pair, force: Pair | Array) -> Array:
    """``τ = arm × f``, which is ``|arm| |f| sin θ`` (Xu et al. Eqs. 1 and 3, TORQUE-3)."""
    (arm_row, arm_col), (f_row, f_col) = arm, force
    return arm_row * f_col - arm_col * f_row


def edge_force(d_row: Array, d_col: Array, halves: Array, soft: float = 0) -> Pair:
    """``f = ∇I⊥ / |∇I|`` at edge pixels, before rounding (Xu et al. Eq. 2, FORCE-1 to FORCE-3).

    Its length is `UNIT` where `halves` is 2. Where it is 1, as thinning has shared an edge between
    two pixels, each gets half of that. Off the edges it is 0.
    """
    length = np.sqrt(squared_magnitude(d_row, d_col) + float(soft) ** 2)
    scale = UNIT / 2 * halves / length
    return scale * d_col, scale * -d_row


def forces(d_row: Array, d_col: Array, halves: Array, *, soft: float = 0) -> Array:
    """Eq. 2 on the edges, rounded to integers, and zero elsewhere (FORCE-1 to FORCE-3).

    The paper gives a force to every gradient that is not zero, yet draws thin contours and names no
    edge detector. Which pixels are edges is our choice, made in `edges`.

    Parameters
    ----------
    d_row, d_col, halves : (rows, cols) arrays, as `edges` gives them
    soft : if not 0, departs from Eq. 2 so that weak edges pull less: ``√(|∇I|² + soft²)`` divides

    Returns
    -------
    (2, rows, cols) int8 array
        Row and column components. They run anticlockwise on the screen round a bright shape, whose
        torque is thus positive as §2.2 says. The words after Eq. 2 would give the opposite sign.
    """
    edge = Pixels(halves != 0)
    force = edge_force(edge.pick(d_row), edge.pick(d_col), edge.pick(halves), soft)
    return np.array([edge.paint(np.rint(component).astype(np.int8)) for component in force])


def as_force(force: Array) -> Array:
    """Check forces that come from outside: exact sums rely on their being small integers."""
    force = np.asarray(force)
    if force.ndim != 3 or len(force) != 2 or force.dtype.kind != "i" or not force.size:
        raise ValueError(f"forces are (2, rows, cols) integers, not {force.shape} {force.dtype}")
    if force.min() < -UNIT or force.max() > UNIT:
        raise ValueError(f"forces have a length of at most {UNIT}: make them with forces()")
    return force
