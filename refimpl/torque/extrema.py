"""Steps 2 and 3 of Algorithm 1: extrema over space and scale, past a threshold.

One shape's torque is a ``(sizes, rows, cols)`` stack: a map for each size, smallest first, and
`step` is an index among those sizes. A value has ten neighbours: eight round it in its own map, and
the same centre one size up and one size down. Any that lie outside the stack do not count. `Maps`
is such a stack: index it like an array, and it gives what the array would.
"""

import numpy as np

from ..image import Array
from ..kernels.components import plateaus
from ..kernels.maps import Maps, local_extrema

THRESHOLD = 0.3

Places = tuple[Array, Array, Array]  # (n,) steps, rows and columns in a stack.


def extrema(
    torque: Array | Maps, *, threshold: float = THRESHOLD, all_sizes: bool = False
) -> Places:
    """Where torque is an extremum among its neighbours, and strong enough (MTP-3 to MTP-5).

    Parameters
    ----------
    torque : (sizes, rows, cols) maps of one patch shape, smallest first
    threshold : the least ``|torque|`` to report
    all_sizes : compare with every size at the same centre, as §3.1 says; the default, one size up
        and one down, is our reading of the "neighborhood" of Alg. 1

    Returns
    -------
    step, row, col : (n,) indices into `torque`
    """
    torque = as_maps(torque)
    places = candidates(torque, threshold, all_sizes)
    return _keep(places, central_on_plateau(torque, places))


def candidates(torque: Maps, threshold: float, all_sizes: bool) -> Places:
    """Steps 2 and 3: the values that no neighbour beats, and that reach the threshold (MTP-4)."""
    check_threshold(threshold)
    # Thresholding commutes with finding extrema, so it comes first and leaves less to compare.
    places = strong_spatial_extrema(torque, threshold)
    return _keep(places, unbeaten_in_scale(torque, places, all_sizes))


def strong_spatial_extrema(torque: Maps, threshold: float) -> Places:
    """Step 3, and step 2 in space: ``|μ| ≥ threshold``, and none of 8 neighbours beats it.

    A positive value is beaten by a greater one, and a negative value by a lesser one. So we read
    the paper's extrema as bright maxima and dark minima: a dip among positive values is neither.
    """
    return local_extrema(torque, at_least=threshold)


def unbeaten_in_scale(torque: Maps, places: Places, all_sizes: bool) -> Array:
    """Step 2 in scale: whether no other size at the same centre beats each value (MTP-3)."""
    step, row, col = places
    value = torque[step, row, col]
    if all_sizes:
        rival_steps = [np.full_like(step, other) for other in range(len(torque))]
    else:  # The first and the last size stand in for their own missing neighbours.
        rival_steps = [np.maximum(step - 1, 0), np.minimum(step + 1, len(torque) - 1)]
    rivals = np.array([torque[other, row, col] for other in rival_steps])
    return np.where(value > 0, value >= rivals.max(axis=0), value <= rivals.min(axis=0))


def central_on_plateau(torque: Maps, places: Places) -> Array:
    """Whether each extremum is nearest the centroid of its plateau, ties included (MTP-5).

    A plateau is a set of equal extrema in one map that touch, by sides or corners; most have one
    member. The paper does not mention them, but a drawn square's peak is flat, and would otherwise
    be reported thousands of times.
    """
    step, row, col = places
    first_member = plateaus(step, row, col, torque[places])  # Of each one's plateau, as an index.
    return _nearest_centroid(row, col, first_member)


def check_threshold(threshold: float) -> None:
    if not threshold > 0:
        raise ValueError(f"threshold must be above 0, not {threshold}")


def _nearest_centroid(row: Array, col: Array, first: Array) -> Array:
    """Which points are nearest the centroid of their group, given each one's `first` member."""
    row, col = row - row[first], col - col[first]  # Small numbers, whose sums are exact.
    count = np.bincount(first)[first]
    row_total, col_total = np.bincount(first, row)[first], np.bincount(first, col)[first]
    # n |p − mean|² = n |p|² − 2 p·total + a constant, which can be left out to keep to integers.
    distance = count * (row**2 + col**2) - 2 * (row * row_total + col * col_total)
    least = np.full(len(first), np.inf)
    np.minimum.at(least, first, distance)
    return distance == least[first]


def _keep(places: Places, mask: Array) -> Places:
    step, row, col = (np.compress(mask, axis) for axis in places)
    return step, row, col


def as_maps(torque: Array | Maps) -> Maps:
    """Check a stack that comes from outside."""
    if isinstance(torque, Maps):
        return torque
    torque = np.asarray(torque, float)
    if torque.ndim != 3 or not torque.size:
        raise ValueError(f"torque must be (windows, rows, cols) maps, not {torque.shape}")
    return Maps.of(torque)
