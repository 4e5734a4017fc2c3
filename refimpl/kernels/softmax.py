"""Exponentials that sum to one."""

import numpy as np

from . import Array

LOWEST = -40  # Products of numbers much below e⁻⁴⁰ are subnormal in float32, and very slow.


def softmax(scores: Array) -> Array:
    """``exp(scores) / exp(scores).sum(axis=0)`` to within 10⁻¹⁷, written over `scores`."""
    scores -= scores.max(axis=0)
    np.exp(np.maximum(scores, LOWEST, out=scores), out=scores)
    scores *= 1 / scores.sum(axis=0)
    return scores
