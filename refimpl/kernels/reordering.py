"""Reordering the rows of a table that is too large to copy."""

import numpy as np

from . import Array


def reorder_rows(table: Array, order: Array) -> None:
    """``table[:] = table[order]`` for a permutation `order`, with one spare row of memory."""
    settled = order == np.arange(len(order))
    for first in range(len(order)):
        if settled[first]:
            continue
        # Each row of a cycle takes the next one's values, and the last takes the first's.
        spare, row = table[first].copy(), first
        while order[row] != first:
            table[row], settled[row] = table[order[row]], True
            row = order[row]
        table[row], settled[row] = spare, True
