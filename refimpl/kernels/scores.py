"""Scores that rank centres by distance, worked out in full only where they can matter.

``|x − c|² = |x|² − 2 (x, 1)·(c, −|c|²/2)``, so the nearest centre has the greatest such product.
The vectors in it are called *lifted*, and the product is the *score*.
"""

import numpy as np

from . import Array

WORTH = 1 << 22  # Pairs of a point and a centre that it takes to pay for finding axes.
KEPT = 0.97  # The share of the centres' variance that those axes must hold for bounds to be tight.
PAIR = 30  # Scores of a matrix product that cost as much as one worked out by itself.
FEW = 64  # Rows scored by themselves at once, so that their vectors stay in cache.


class Ranker:
    """Finds the `count` greatest scores of lifted points against centres whose mean is zero.

    Split into its part along a few leading axes and the rest, ``x·c ≤ x∥·c∥ + |x⊥| |c⊥|``. That
    bound is a much shorter product, and a centre whose bound is under `count` true scores cannot
    be among the nearest. It is used where it pays, and the answer is the same either way.
    """

    def __init__(self, centres: Array, count: int, points: int) -> None:
        self.count = count
        self.lifted = np.column_stack([centres, np.vecdot(centres, centres) / -2])
        pays = points * len(centres) >= WORTH and 4 * PAIR * count <= len(centres)
        self.axes = _leading_axes(centres) if pays else None
        columns = self.lifted if self.axes is None else _sketch(self.lifted, self.axes)
        self.columns = np.ascontiguousarray(columns.T)

    def __call__(self, block: Array, room: Array) -> tuple[Array, Array]:
        """``(n, count)`` words and their scores, greatest first; `room` is ``(n, words)``."""
        if self.axes is None:
            return _pop_greatest(np.matmul(block, self.columns, out=room), self.count)
        bounds = np.matmul(_sketch(block, self.axes), self.columns, out=room)
        likely, _ = _pop_greatest(bounds, self.count)
        scores = self._scores(block, np.arange(len(block))[:, None], likely)
        bar = scores.min(axis=1)
        row, word = np.divmod(np.flatnonzero(bounds > bar[:, None]), len(self.lifted))
        if PAIR * len(row) > bounds.size:
            return _pop_greatest(np.matmul(block, self.lifted.T, out=room), self.count)
        score = self._scores(block, row, word)
        better = score > bar[row]
        return _merge(likely, scores, row[better], word[better], score[better])

    def _scores(self, block: Array, row: Array, word: Array) -> Array:
        """The scores of these pairs of a row of the block and a word."""
        scores = np.empty(word.shape, block.dtype)
        for part in (slice(start, start + FEW) for start in range(0, len(word), FEW)):
            scores[part] = np.vecdot(block.take(row[part], 0), self.lifted.take(word[part], 0))
        return scores


def _pop_greatest(scores: Array, count: int) -> tuple[Array, Array]:
    """The ``(n, count)`` columns and values of each row's greatest, which become −∞."""
    rows = np.arange(len(scores))
    columns = np.empty((len(scores), count), np.intp)
    values = np.empty(columns.shape, scores.dtype)
    for rank in range(count):  # For a few, this is faster than `argpartition`.
        columns[:, rank] = winner = scores.argmax(axis=1)
        values[:, rank] = scores[rows, winner]
        scores[rows, winner] = -np.inf
    return columns, values


def _merge(
    words: Array, scores: Array, row: Array, word: Array, score: Array
) -> tuple[Array, Array]:
    """The best of ``(n, count)`` words and of some more, which are listed by increasing `row`."""
    place = np.arange(len(row)) - np.searchsorted(row, row)
    more = len(words), place.max(initial=0) + 1
    more_words, more_scores = np.zeros(more, words.dtype), np.full(more, -np.inf, scores.dtype)
    more_words[row, place], more_scores[row, place] = word, score
    columns, best = _pop_greatest(np.hstack([scores, more_scores]), words.shape[1])
    return np.take_along_axis(np.hstack([words, more_words]), columns, axis=1), best


def _leading_axes(centres: Array) -> Array | None:
    """Orthonormal axes, a quarter of all, if so few hold nearly all of the centres' variance."""
    words, dims = centres.shape
    if not 192 <= dims <= words // 2:  # Or else the full product is cheap enough.
        return None
    # One step of the power method will do, as any axes give true bounds.
    some = centres[:: words // (dims // 4)][: dims // 4]
    axes = np.linalg.qr(centres.T @ (centres @ some.T))[0]
    along = centres @ axes
    return axes if np.vdot(along, along) > KEPT * np.vdot(centres, centres) else None


def _sketch(lifted: Array, axes: Array) -> Array:
    """Each lifted vector as its part along the axes, the length of the rest, and its last value."""
    vectors = lifted[:, :-1]
    along = vectors @ axes
    # Overstating the rest a little outweighs every rounding error in the bound.
    rest = np.sqrt(abs(1.0001 * np.vecdot(vectors, vectors) - np.vecdot(along, along)))
    return np.column_stack([along, rest, lifted[:, -1]])
