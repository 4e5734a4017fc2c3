"""Turning a large table of integers into their quotients, with no room for a second table."""

import numpy as np
from numpy.typing import DTypeLike

from . import Array
from .batches import batches


def borrowed(table: Array, dtype: DTypeLike) -> Array:
    """An empty array of the same shape, which lies at the end of `table`'s memory if it fits."""
    size = table.size * np.dtype(dtype).itemsize
    if size > table.nbytes:
        return np.empty(table.shape, dtype)
    return table.ravel().view(np.uint8)[table.nbytes - size :].view(dtype).reshape(table.shape)


def divide_by_group(values: Array, divisors: Array, groups: Array, out: Array) -> None:
    """``out[:] = values / divisors[:, groups]``, in at least single precision.

    The ``(n, m)`` values may be `borrowed` from `out`, as no row is overwritten before it is read.
    """
    real = np.promote_types(out.dtype, np.float32)
    [starts] = np.nonzero(np.diff(groups, prepend=-1))  # Of runs of columns in one group.
    lengths = np.diff(starts, append=len(groups))
    by_run = divisors[:, groups[starts]].astype(real, order="C")
    for batch in batches(*out.shape):
        spread = by_run[batch].repeat(lengths, axis=1)
        np.divide(values[batch].astype(real), spread, out=out[batch])
