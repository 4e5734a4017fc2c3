"""Keeping only some of an image's patches, which the paper never does."""

import numpy as np

from ..image import Array

MODULUS, SUM_FACTOR, AREA_FACTOR = 65521, 40503, 12011  # The hash of `tickets`.


def lottery(sums: Array, areas: Array, limit: int) -> Array:
    """Which patches a limit keeps: those with the lowest tickets, ties included (clause MTP-7).

    A ticket is a hash of the patch's own sum and area, so that the choice is spread evenly over the
    picture, and yet survives shifting, turning and inverting it. It favours small patches: the
    chance of being kept goes as ``1 / √area``.

    Returns
    -------
    (n,) bool array
    """
    if len(sums) <= limit:
        return np.ones(len(sums), bool)
    ticket, last = tickets(sums, areas), int(limit) - 1
    return ticket <= np.partition(ticket, last)[last]


def tickets(sums: Array, areas: Array) -> Array:
    """Each patch's ticket, ``draw² · area``, where the draw is a hash (clause MTP-7)."""
    sums, areas = sums.astype(np.int64), areas.astype(np.int64)
    draw = (SUM_FACTOR * abs(sums) + AREA_FACTOR * areas) % MODULUS
    return draw * draw * areas
