"""Which pixels are near each other, and the connected components that such links make."""

import numpy as np

from . import Array


def near_pairs(row: Array, col: Array, *, gap: int = 1) -> tuple[Array, Array]:
    """Each pair of these pixels, given in raster order, at most `gap` rows and columns apart."""
    pitch = int(col.max(initial=0)) + 1 + gap
    pixel = row.astype(np.intp) * pitch + col
    square = np.arange(gap + 1)[:, None] * pitch + np.arange(-gap, gap + 1)
    later = square.ravel()[gap + 1 :]
    marked = np.zeros(pixel.max(initial=0) + later[-1] + 1, bool)
    marked[pixel] = True
    step, one = np.divmod(np.flatnonzero(marked.take(pixel + later[:, None])), max(len(pixel), 1))
    return one, pixel.searchsorted(pixel[one] + later[step])


def plateaus(step: Array, row: Array, col: Array, value: Array) -> Array:
    """For each of these sorted places in a stack of maps, the first that is joined to it.

    Places are joined if they have equal values, and touch by a side or a corner within one map.
    """
    one, other = near_pairs(step * (row.max(initial=0) + 2) + row, col)  # A row parts the maps.
    level = value[one] == value[other]
    return components(len(step), one[level], other[level])


def components(count: int, one: Array, other: Array) -> Array:
    """For each of `count` nodes, the lowest node that the links `one`–`other` join it to."""
    root = np.arange(count)
    while len(one):
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(root, above := root[root]):
            root = above
        apart = root[one] != root[other]
        one, other = root[one[apart]], root[other[apart]]
    return root
