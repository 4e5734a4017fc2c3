"""How far rounding may take each operation's results (docs/spec/tolerances.md).

A *tolerance* takes the arguments, an expected array and the profile's unit roundoff ``u``. It gives
one bound, or a bound for each element.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..image import Array
from ..torque.forces import UNIT
from ..torque.patches import divisor
from . import Values

ROUNDOFF = {"exact": 2.0**-53, "float": 2.0**-24}
SINGLE = ROUNDOFF["float"]
TORQUE = 2.0**-9  # What the float profile allows in any torque.

Tolerance = Callable[[Values, Array, float], Any]


def exact(given: Values, expected: Array, u: float) -> Any:
    """TOL-1."""
    return 0


def one_division(given: Values, expected: Array, u: float) -> Any:
    """TOL-2."""
    return 4 * u * abs(expected)


def unrounded_force(given: Values, expected: Array, u: float) -> Any:
    """TOL-3."""
    return 0.5 + 4 * UNIT * u if u == SINGLE else 0


def window_sum(given: Values, expected: Array, u: float) -> Any:
    """TOL-4."""
    window = given["height"], given["width"], given["diagonal"]
    return TORQUE * divisor(*window) if u == SINGLE else 0


def torque(given: Values, expected: Array, u: float) -> Any:
    """TOL-2 and TOL-4."""
    return TORQUE if u == SINGLE else 4 * u * abs(expected).max(initial=0)


def near_tie(points: Array, centres: Array, u: float) -> Array:
    """``(n, 1)`` differences of squared distance that rounding can hide (TOL-6)."""
    middle = centres.mean(axis=0)
    points, centres = points - middle, centres - middle
    sizes = np.vecdot(points, points)[:, None] + np.vecdot(centres, centres).max()
    return 4 * (points.shape[1] + 2) * u * sizes


def mean_of_points(given: Values, expected: Array, u: float) -> Any:
    """TOL-7."""
    return 2 * (len(given["points"]) + 1) * u * abs(given["points"]).max(initial=0)


def llc_factor(dims: int, neighbours: int, regulariser: float, u: float) -> float:
    """The relative error of LLC's system, whose condition is at most ``1 + 1 / regulariser``."""
    return 2 * (dims + neighbours) ** 0.5 * (1 + 1 / regulariser) * u


def llc_weights(given: Values, expected: Array, u: float) -> Any:
    """TOL-8."""
    factor = llc_factor(given["points"].shape[1], expected.shape[1], given["regulariser"], u)
    return factor * abs(expected).sum(axis=1, keepdims=True)


def pooled_vector(given: Values, expected: Array, u: float) -> Any:
    """TOL-9."""
    return 2 * (given["words"].size * len(given["grids"]) + 4) * u * abs(expected)


def trained_model(given: Values, expected: Array, u: float) -> Any:
    """TOL-10."""
    largest = abs(given["vectors"]).max(initial=max(1, given["bias"] ** 2)) / given["regulariser"]
    return 4 * len(given["order"]) * u * largest


def svm_scores(given: Values, expected: Array, u: float) -> Any:
    """TOL-10. A term that is zero adds no rounding."""
    vectors, model = given["vectors"], given["model"]
    sizes = abs(vectors) @ abs(model[:, :-1].T) + abs(model[:, -1])
    return 2 * (np.count_nonzero(vectors, axis=1, keepdims=True) + 2) * u * sizes


def ratio_of_sums(given: Values, expected: Array, u: float) -> Any:
    """TOL-11."""
    return 4 * (len(given["query"]) + 1) * u


def flat(double: float, single: float) -> Tolerance:
    """TOL-12: one bound for each profile."""
    return lambda given, expected, u: single if u == SINGLE else double
