"""Dividing groups of a table's columns, each by its own number in every row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import Array
from .batches import batches


class Grouped(NamedTuple):
    """``(n, m)`` `values`, whose columns are in the ``(m,)`` `groups`, ready to be divided."""

    values: Array
    groups: Array
    dtype: DTypeLike
    """Of the quotients."""

    def __truediv__(self, divisors: Array) -> Array:
        """``values / divisors[:, groups]``, for ``(n, groups)`` divisors."""
        quotients = np.empty(self.values.shape, np.promote_types(self.dtype, np.float32))
        [starts] = np.nonzero(np.diff(self.groups, prepend=-1))  # Of runs of columns in one group.
        lengths = np.diff(starts, append=len(self.groups))
        by_run = divisors[:, self.groups[starts]].astype(quotients.dtype, order="C")
        for batch in batches(*quotients.shape):
            quotients[batch] = self.values[batch]
            quotients[batch] /= by_run[batch].repeat(lengths, axis=1)
        return quotients.astype(self.dtype, copy=False)
