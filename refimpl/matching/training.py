"""Training SVMs by Pegasos as users need it: on standardised vectors, in shuffled passes."""

import numpy as np
from numpy.typing import ArrayLike

from ..coding.nearest import as_points
from ..image import Array
from ..kernels.products import squared_lengths
from ..kernels.recurrence import Span
from .pegasos import as_model, descend, signs

COST, BIAS, EPOCHS = 5, 0.1, 50  # The defaults of `train_svm`.


def train_svm(
    vectors: ArrayLike,
    labels: ArrayLike,
    *,
    cost: float = COST,
    bias: float = BIAS,
    epochs: int = EPOCHS,
    seed: int = 0,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """`pegasos` over shuffled passes, as if the vectors were standardised (clause SVM-4).

    Standardised vectors have a mean of zero and a mean squared length of one. On those, `cost` and
    `bias` are LIBLINEAR's ``C`` and ``B``, and `sample_weight` multiplies each vector's ``C``.

    Returns
    -------
    (classes, dims + 1) model, for the vectors as they are given
    """
    trainer = Trainer(vectors, labels, cost=cost, bias=bias, seed=seed, sample_weight=sample_weight)
    return trainer.model(epochs)


class Trainer:
    """Vectors from which several SVMs can be trained, sharing work; arguments as `train_svm`."""

    def __init__(
        self,
        vectors: ArrayLike,
        labels: ArrayLike,
        *,
        cost: float = COST,
        bias: float = BIAS,
        seed: int = 0,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        vectors = as_points(vectors, "vectors")
        if not (len(vectors) and cost > 0):
            raise ValueError("an SVM needs some vectors, and a cost above 0")
        self._y, self._seed = signs(labels, vectors), seed
        self._weight = None if sample_weight is None else _as_weights(sample_weight, vectors)
        self._cost, self._bias, self._vectors = float(cost), float(bias), vectors
        self._x: Span | None = None

    def model(self, epochs: int = EPOCHS) -> Array:
        """The ``(classes, dims + 1)`` model of all the vectors."""
        return as_model(*self._trained_on(np.ones(len(self._y), bool), epochs))

    def held_out_scores(self, held_out: Array, epochs: int = EPOCHS) -> Array:
        """The scores of the vectors in an ``(n,)`` mask, by a model trained on the others."""
        x, coefficients = self._trained_on(~held_out, epochs)
        return x.scores(np.flatnonzero(held_out), coefficients)

    def _trained_on(self, chosen: Array, epochs: int) -> tuple[Span, Array]:
        """The vectors, standardised by those of a mask, and the coefficients learned from those."""
        weight = chosen.astype(self._y.dtype) if self._weight is None else chosen * self._weight
        if epochs < 1 or not weight.any():
            raise ValueError("an SVM needs some vectors to train on, and at least one epoch")
        mean = weight @ self._vectors / weight.sum()
        variance = float(np.average(squared_lengths(self._vectors, mean), weights=weight)) or 1
        constant = self._bias * variance**0.5
        if self._x is None:
            self._x = Span(self._vectors, mean, constant)
        else:
            self._x.move(mean, constant)
        one_pass = np.flatnonzero(chosen)
        passes = np.random.default_rng(self._seed).permuted(np.tile(one_pass, (epochs, 1)), axis=1)
        regulariser = variance / (self._cost * len(one_pass))
        return self._x, descend(self._x, self._y, passes.ravel(), regulariser, self._weight)


def _as_weights(sample_weight: ArrayLike, vectors: Array) -> Array:
    weight = np.asarray(sample_weight, vectors.dtype)
    if weight.shape != (len(vectors),) or not (weight.min() >= 0 and 0 < weight.max() < np.inf):
        raise ValueError(f"give {len(vectors)} finite weights, none negative and not all zero")
    return weight
