"""One-against-rest linear SVMs, trained by Pegasos.

Shalev-Shwartz, Singer, Srebro and Cotter, "Pegasos: Primal Estimated sub-GrAdient SOlver for SVM".
For each class it minimises ``λ/2 |w|² + mean(max(0, 1 − y w·x))``, with ``y`` +1 for that class's
vectors and −1 for the rest. A *model* is a ``(classes, dims + 1)`` array: each class's weights,
then its bias.

Three choices are ours. The caller gives the order of the vectors, where the paper draws each at
random. The answer is the mean ``w`` of the second half of the steps, where the paper's is the last.
And the bias is the weight of an appended constant, so it is regularised with the rest, and moving
the vectors' origin changes the optimum. Pegasos's optional projection is left out.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..coding.nearest import as_points
from ..image import Array
from ..kernels.recurrence import Span


def pegasos_step(t: Array, y: Array, score: Array, regulariser: float) -> tuple[Array, Array]:
    """Step ``t`` sets ``w ← keep·w + gain·x``, for an ``x`` whose `score` is ``w·x`` (SVM-1).

    That is ``w ← (1 − 1/t) w + y x / (λt)``, without the second term if ``y w·x ≥ 1``.
    """
    keep = 1 - 1 / t
    violates_margin = y * score < 1
    gain = violates_margin * y / (regulariser * t)
    return keep, gain


def descend(
    x: Span, y: Array, order: Array, regulariser: float, weight: Array | None = None
) -> Array:
    """From ``w = 0``, take a `pegasos_step` at each vector of `order`, for every class at once.

    `x` stands for the vectors ``x[i]``, and `weight`, which is ours, multiplies each one's loss.
    With the `update` and the `first` below, ``x.mean_iterate`` gives the coefficients of the `mean`
    of this loop, which a test runs::

        w = mean = np.zeros((classes, dims + 1))
        for t, i in enumerate(order, 1):
            keep, gain = update(t, i, w @ x[i])
            w = keep * w + np.outer(gain, x[i])
            if t >= first:
                mean = mean + w / (len(order) - first + 1)

    The result is this loop's, up to rounding, and no mini-batch variant. It only needs an `update`
    that is pure, and that broadcasts over a first axis of steps.

    Returns
    -------
    (n, classes) coefficients ``a``, with ``mean = Σ a[i] x[i]`` (SVM-2)
    """
    classes, first = y.shape[1], len(order) // 2 + 1

    def update(t: Array, i: Array, score: Array) -> tuple[Array, Array]:
        keep, gain = pegasos_step(t, y[i], score, regulariser)
        return keep, (gain if weight is None else weight[i, None] * gain)

    return x.mean_iterate(update, order, classes, first)


def pegasos(
    vectors: ArrayLike,
    labels: ArrayLike,
    order: ArrayLike,
    regulariser: float,
    *,
    bias: float = 1,
    origin: Array | None = None,
) -> Array:
    """A model of these vectors, each with the number `bias` appended (clauses SVM-1 and SVM-2).

    Parameters
    ----------
    vectors : (n, dims) array
    labels : (n,) classes, numbered from 0
    order : (steps,) indices of the vectors to visit
    regulariser : λ
    origin : (dims,) array to subtract from every vector first

    Returns
    -------
    (classes, dims + 1) model, for the vectors as they are given
    """
    vectors = as_points(vectors, "vectors")
    if not (regulariser > 0 and np.size(order)):
        raise ValueError("Pegasos needs a regulariser above 0, and at least one step")
    origin = np.zeros(vectors.shape[1], vectors.dtype) if origin is None else origin
    x = Span(vectors, origin, constant=float(bias))  # x[i] = (vectors[i] − origin, constant).
    y = signs(labels, vectors)
    return as_model(x, descend(x, y, np.asarray(order), float(regulariser)))


def svm_scores(vectors: Array, model: Array) -> Array:
    """``(n, classes)`` values of ``w·x + b``; the greatest names the class (clause SVM-3)."""
    return vectors @ model[:, :-1].T + model[:, -1]


def signs(labels: ArrayLike, vectors: Array) -> Array:
    """``(n, classes)`` values of ``y``: +1 in the column of each vector's class, else −1."""
    labels = np.asarray(labels)
    if labels.shape != (len(vectors),) or labels.dtype.kind not in "iu" or labels.min() < 0:
        raise ValueError(f"give {len(vectors)} labels, one for each vector, numbered from 0")
    classes = np.arange(int(labels.max()) + 1)
    return np.where(labels[:, None] == classes, 1, -1).astype(vectors.dtype)


def as_model(x: Span, coefficients: Array) -> Array:
    """Each class's ``w``, with the origin and the appended constant folded into its bias."""
    w = x.combined(coefficients)  # Σ coefficients[i] x[i], for each class.
    w[:, -1] = x.constant * w[:, -1] - w[:, :-1] @ x.origin
    return w
