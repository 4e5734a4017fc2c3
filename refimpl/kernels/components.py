"""Connected components, without a loop over pixels."""

import numpy as np

from . import Array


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
