"""Lengths of vectors of small integers."""

import numpy as np

from . import Array


def squared_length(one: Array, other: Array) -> Array:
    """``one² + other²`` as int32, for components within ±32767."""
    squared = np.square(one, dtype=np.int32)
    squared += np.square(other, dtype=np.int32)
    return squared
