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


def touching_in_stack(step: Array, row: Array, col: Array) -> tuple[Array, Array]:
    """Each pair of these sorted places in a stack of maps that touch within one map."""
    return near_pairs(step * (row.max(initial=0) + 2) + row, col)  # A spare row parts the maps.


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
