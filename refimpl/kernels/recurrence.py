"""Running a linear update, which depends on its own scores, over a long sequence of vectors."""

from collections.abc import Callable

import numpy as np

from . import Array
from .products import gram_matrix

BLOCK = 32  # Steps scored by one matrix product.

# From steps t, the vectors i that they visit, and (steps, models) scores w·x, to `keep` and `gain`.
Update = Callable[[Array, Array, Array], tuple[Array, Array]]


class Span:
    """The vectors ``x[i] = (vectors[i] − origin, constant)``, and weighted sums of them.

    A sum is held as its ``(n, models)`` *coefficients*. With fewer vectors than dimensions, scores
    come cheaper from the Gram matrix, which is worked out once.
    """

    def __init__(self, vectors: Array, origin: Array, constant: float) -> None:
        self.vectors, self.origin, self.constant = vectors, origin, constant
        self._by_gram = len(vectors) < vectors.shape[1]
        if self._by_gram:
            self._rows = gram_matrix(vectors, origin)
            self._rows += constant**2
        else:
            self._rows = self._written_out()

    def move(self, origin: Array, constant: float) -> None:
        """Change the origin and the constant, without working out the Gram matrix again."""
        shift, added = origin - self.origin, constant**2 - self.constant**2
        along = self.vectors @ shift - self.origin @ shift - (shift @ shift + added) / 2
        self.origin, self.constant = origin, constant
        if self._by_gram:
            self._rows -= along
            self._rows -= along[:, None]
        else:
            self._rows = self._written_out()

    def mean_iterate(self, update: Update, order: Array, models: int, first: int) -> Array:
        """Coefficients of the mean of ``w`` over the steps from `first` on, in this loop::

            w = 0
            for t, i in enumerate(order, 1):
                keep, gain = update(t, i, w @ x[i])
                w = keep * w + gain * x[i]

        `update` is given many steps at once, as arrays. Its `keep` depends on ``t`` alone.
        """
        # With `scale` the product of every `keep` so far, w is `scale` times a sum that only grows.
        dtype, steps = self._rows.dtype, np.arange(1, len(order) + 1)[:, None]
        keep, _ = update(steps[1:, None], order[:0], np.zeros((0, models)))  # Asking for no gains.
        scale = np.cumprod([1, *keep.ravel()])[:, None]
        before = np.vstack([[1], scale[:-1]]).astype(dtype)
        # A term added at one step stays in every later w, so this is its share in their mean.
        averaged = steps >= first
        share = np.cumsum((scale * averaged)[::-1])[::-1] / averaged.sum()
        inverse, steps = (1 / scale).astype(dtype), steps.astype(dtype)

        # The sum of rows: with the Gram matrix, that is every vector's score, ready to look up.
        total = np.zeros((models, self._rows.shape[1]), dtype)
        coefficients = np.zeros((len(self._rows), models))
        for start in range(0, len(order), BLOCK):
            now = slice(start, start + BLOCK)
            visits = order[now]
            if self._by_gram:
                products, scores = self._rows[visits[:, None], visits], total.T[visits]
            else:
                rows = self._rows[visits]
                products, scores = rows @ rows.T, rows @ total.T
            effects = before[now] * np.tril(products, -1) * inverse[now].T
            gains = _settled(update, steps[now], visits, before[now] * scores, effects)
            visit, model = np.divmod(np.flatnonzero(gains != 0), models)
            term = inverse[start + visit, 0] * gains[visit, model]
            np.add.at(coefficients, (visits[visit], model), term * share[start + visit])
            if self._by_gram:  # Few gains are not zero, and the Gram matrix's rows are long.
                for each, row, times in zip(model, visits[visit], term, strict=True):
                    total[each] += times * self._rows[row]
            else:
                total += (inverse[now] * gains).T @ rows
        return coefficients.astype(dtype)

    def combined(self, coefficients: Array) -> Array:
        """The ``(models, dims + 1)`` sums themselves."""
        totals = coefficients.sum(axis=0)
        weights = coefficients.T @ self.vectors - np.outer(totals, self.origin)
        return np.column_stack([weights, self.constant * totals])

    def scores(self, which: Array, coefficients: Array) -> Array:
        """The ``(len(which), models)`` products of those sums with ``x[which]``."""
        return self._rows[which] @ (coefficients if self._by_gram else self._rows.T @ coefficients)

    def _written_out(self) -> Array:
        last = np.full(len(self.vectors), self.constant, self.vectors.dtype)
        return np.column_stack([self.vectors - self.origin, last])


def _settled(update: Update, steps: Array, visits: Array, scores: Array, effects: Array) -> Array:
    """The gains of a block of steps, each of which has `effects` on the scores of those after it.

    Guessing them all and correcting until nothing changes equals going one by one, as every round
    settles at least one more step.
    """
    _, gains = update(steps, visits, scores)
    for _ in range(len(steps) - 1):
        _, again = update(steps, visits, scores + effects @ gains)
        if (again == gains).all():
            break
        gains = again
    return gains
