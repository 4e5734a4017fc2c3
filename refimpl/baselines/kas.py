"""k adjacent segments (kAS), for k from 1 to 4.

After Ferrari, Fevrier, Jurie and Schmid, "Groups of Adjacent Contour Segments for Object
Detection". Their segments come from a learned boundary detector. Ours are connected runs of edge
pixels that face the same way, and two are adjacent where those runs come within a small gap.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, Edges, edges
from ..kernels.batches import first_of_each
from ..kernels.components import components, near_pairs

GAP = 2
LARGEST = 4


class Segments(NamedTuple):
    middle: Array
    """(n, 2) rows and columns."""
    length: Array
    axis: Array
    """(n, 2) cosine and sine of twice the angle from the columns' axis, which has no wrap."""
    adjacent: Array
    """(pairs, 2) indices, each pair both ways round, sorted."""


def segments(found: Edges, shortest: float) -> Segments:
    """The straight pieces of contour that are at least `shortest` pixels long."""
    d_row, d_col, halves = found
    place = np.argwhere(halves)
    facing = np.rint(np.arctan2(d_row[*place.T], d_col[*place.T], dtype=float) * 4 / np.pi) % 8
    one, other = near_pairs(*place.T)
    same = facing[one] == facing[other]
    _, piece = np.unique(components(len(place), one[same], other[same]), return_inverse=True)

    def mean(values: Array) -> Array:
        return np.bincount(piece, values) / np.bincount(piece)

    middle = np.column_stack([mean(axis) for axis in place.T])
    down, right = (place - middle[piece]).T
    axis = np.column_stack([mean(right**2 - down**2), mean(2 * right * down)])
    excess = np.hypot(*axis.T)
    # n pixels in a line have a variance of (n² − 1) / 12 along it.
    length = np.sqrt(6 * (mean(right**2 + down**2) + excess) + 1)
    kept = (length >= shortest) & (excess > 0)
    number = (np.cumsum(kept) - 1)[piece[kept[piece]]]
    one, other = (number[ends] for ends in near_pairs(*place[kept[piece]].T, gap=GAP))
    pairs = np.column_stack([one, other])[one != other]
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    adjacent = pairs[first_of_each(*pairs.T)]
    return Segments(middle[kept], length[kept], axis[kept] / excess[kept, None], adjacent)


def extend(chains: Array, adjacent: Array) -> Array:
    """Every way to add to the end of an ``(n, k)`` chain a segment that it does not hold yet."""
    first, last = (
        np.searchsorted(adjacent[:, 0], chains[:, -1], side) for side in ("left", "right")
    )
    count = last - first
    link = np.arange(count.sum()) + np.repeat(last - np.cumsum(count), count)
    longer = np.column_stack([np.repeat(chains, count, axis=0), adjacent[link, 1]])
    return longer[(longer[:, :-1] != longer[:, -1:]).all(axis=1)]


def describe_groups(found: Segments, groups: Array) -> tuple[Array, Array, Array]:
    """Offsets, axes and lengths of each ``(n, k)`` group's segments, and the groups' centres.

    The segment nearest the centre comes first and the rest go left to right. Offsets are from the
    first, and they and the lengths are in units of the greatest distance between two middles.
    """
    middle = found.middle[groups]
    centre = middle.mean(axis=1, keepdims=True)
    order = np.argsort(middle[..., 1], stable=True)
    if groups.shape[1] > 2:  # Two are always equally near their centre.
        central = np.linalg.norm(middle - centre, axis=2).argmin(axis=1, keepdims=True)
        order = np.take_along_axis(order, np.argsort(order != central, stable=True), axis=1)
    groups = np.take_along_axis(groups, order, axis=1)
    middle, length = found.middle[groups], found.length[groups]
    span = np.linalg.norm(middle[:, :, None] - middle[:, None], axis=3).max(axis=(1, 2))
    span = (span if groups.shape[1] > 1 else length[:, 0]).clip(1)[:, None]
    offsets = (middle[:, 1:] - middle[:, :1]) / span[..., None]
    parts = [*offsets.T, *found.axis[groups].T / 2, np.log(length / span).T / 2]
    row, col = np.rint(centre[:, 0].T).astype(int)
    return np.vstack(parts).T.astype(np.float32, order="C"), row, col


def kas(
    image: ArrayLike, *, c: float = C, shortest: float = 4, limit: int = 3000
) -> list[tuple[Array, Array, Array]]:
    """For k = 1 to 4, descriptors ``(n, 5k − 2)``, rows and columns of at most `limit` chains."""
    found = segments(edges(image, c=c, thin=False), shortest)
    chains = np.arange(len(found.length))[:, None]
    results = []
    for _ in range(LARGEST):
        groups = chains[chains[:, 0] <= chains[:, -1]]  # Each is found from both of its ends.
        results.append(describe_groups(found, _evenly(groups, limit)))
        chains = extend(_evenly(chains, 2 * limit), found.adjacent)
    return results


def _evenly(rows: Array, limit: int) -> Array:
    return (
        rows if len(rows) <= limit else rows[np.arange(limit, dtype=np.int64) * len(rows) // limit]
    )
