"""Products of vectors after subtracting an origin, without a copy of them all."""

import numpy as np

from . import Array
from .batches import batches


def offset_products(origins: Array, table: Array, chosen: Array) -> Array:
    """``(n, k, k)`` products, each with each, of the vectors ``table[chosen[i]] − origins[i]``."""
    products = np.empty((*chosen.shape, chosen.shape[1]))
    for batch in batches(len(origins), origins.shape[1] * chosen.shape[1] // 4):
        offsets = table.take(chosen[batch], axis=0)
        offsets -= origins[batch, None]
        products[batch] = offsets @ offsets.copy().mT  # With a copy, BLAS takes a faster route.
    return products


def projected(vectors: Array, origin: Array, axes: Array) -> Array:
    """``(vectors − origin) @ axes``."""
    parts = batches(len(vectors), vectors.shape[1] // 16)
    return np.vstack([(vectors[batch] - origin) @ axes for batch in parts])


def squared_lengths(vectors: Array, origin: Array) -> Array:
    """``|vector − origin|²`` for each."""
    parts = (vectors[batch] - origin for batch in batches(len(vectors), vectors.shape[1] // 8))
    return np.concatenate([np.vecdot(part, part) for part in parts])


def gram_matrix(vectors: Array, origin: Array) -> Array:
    """``(vectors − origin) @ (vectors − origin).T``."""
    gram = vectors @ vectors.T
    along = vectors @ origin - origin @ origin / 2
    gram -= along
    gram -= along[:, None]
    return gram
