"""Weighted comparisons of packed bits."""

import numpy as np

from . import Array
from .rows import by_blocks


def weight_of_differences(table: Array, bits: Array, weights: Array) -> Array:
    """``(np.unpackbits(table, axis=1) != bits) @ weights``, for small weights of type uint8.

    Each binary digit of the weights is a mask, under which differences are counted by the word.
    """
    digits = range(int(weights.max(initial=0)).bit_length())
    masks = [_words(np.packbits(weights >> digit & 1)) for digit in digits]
    wanted = _words(np.packbits(bits))

    def weigh(rows: Array) -> Array:
        different = _words(rows) ^ wanted
        total = np.zeros(len(rows), np.int64)
        for digit, mask in enumerate(masks):
            total += np.bitwise_count(different & mask).sum(axis=1, dtype=np.uint32) << digit
        return total

    return by_blocks(weigh, table, passes=2)


def _words(packed: Array) -> Array:
    """Bytes as 64-bit words, where they divide evenly."""
    return packed if packed.shape[-1] % 8 else np.ascontiguousarray(packed).view(np.uint64)
