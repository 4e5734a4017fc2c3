"""One-against-rest linear SVMs, trained by Pegasos.

Shalev-Shwartz, Singer and Srebro, "Pegasos: Primal Estimated sub-GrAdient SOlver for SVM".
A *model* is a ``(classes, dims + 1)`` array: each class's weights, then its bias.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..coding.nearest import as_points
from ..image import Array

BLOCK = 32  # Visits scored by one matrix product.


def train_svm(
    vectors: ArrayLike,
    labels: ArrayLike,
    *,
    cost: float = 5,
    bias: float = 0.1,
    epochs: int = 50,
    seed: int = 0,
) -> Array:
    """`pegasos` over shuffled passes, as if the vectors were standardised (clause SVM-4).

    Standardised vectors have a mean of zero and a mean squared length of one. On those, `cost` and
    `bias` are LIBLINEAR's ``C`` and ``B``. The model applies to the vectors as they are given.
    """
    vectors = as_points(vectors, "vectors")
    count = len(vectors)
    if not (count and cost > 0 and epochs >= 1):
        raise ValueError("an SVM needs some vectors, a cost above 0 and at least one epoch")
    mean = vectors.mean(axis=0)
    parts = (part - mean for part in np.array_split(vectors, 1 + (vectors.size >> 18)))
    variance = sum(float(np.vecdot(part, part).sum()) for part in parts) / count or 1
    order = np.random.default_rng(seed).permuted(np.tile(np.arange(count), (epochs, 1)), axis=1)
    regulariser = variance / (cost * count)
    return pegasos(
        vectors, labels, order.ravel(), regulariser, bias=bias * variance**0.5, origin=mean
    )


def pegasos(
    vectors: ArrayLike,
    labels: ArrayLike,
    order: ArrayLike,
    regulariser: float,
    *,
    bias: float = 1,
    origin: Array | None = None,
) -> Array:
    """Minimise ``λ/2 |w|² + mean(max(0, 1 − y w·x))`` for every class at once (SVM-1, SVM-2).

    Step ``t`` visits one ``x``, with `bias` appended, and sets ``w ← (1 − 1/t) w + y x / (λt)``,
    without the second term if ``y w·x ≥ 1``. So ``w`` is always the sum of ``y x`` over the margin
    violations so far, divided by ``λt``, and only that sum is kept.

    Parameters
    ----------
    vectors : (n, dims) array
    labels : (n,) classes, numbered from 0
    order : (steps,) indices of the vectors to visit
    regulariser : λ
    origin : (dims,) array to subtract from every vector first

    Returns
    -------
    (classes, dims + 1) model: the mean of ``w`` over the second half of the steps
    """
    vectors, labels, order = as_points(vectors, "vectors"), np.asarray(labels), np.asarray(order)
    count, dims = vectors.shape
    if labels.shape != (count,) or labels.dtype.kind not in "iu" or labels.min() < 0:
        raise ValueError(f"give {count} labels, one for each vector, numbered from 0")
    signs = np.where(labels[:, None] == np.arange(labels.max() + 1), 1, -1).astype(vectors.dtype)
    # A violation at step s stays in every later w, so this is its share in their mean.
    steps = np.arange(1, len(order) + 1)
    averaged = steps > len(order) // 2
    share = np.cumsum((averaged / (regulariser * steps * averaged.sum()))[::-1])[::-1]

    # With fewer vectors than dimensions, the sum is cheaper to keep as a count for each vector,
    # which the Gram matrix turns into scores.
    dual = count < dims
    origin = np.zeros(dims, vectors.dtype) if origin is None else origin
    if dual:
        rows = _gram(vectors, origin)
        rows += bias**2
    else:
        rows = np.column_stack([vectors - origin, np.full(count, bias, vectors.dtype)])
    total = np.zeros((rows.shape[1], signs.shape[1]), vectors.dtype)
    counts = np.zeros(signs.shape)
    for start in range(0, len(order), BLOCK):
        visits = order[start : start + BLOCK]
        block = rows[visits]
        products = block[:, visits] if dual else block @ block.T
        margins = regulariser * np.maximum(steps[start : start + BLOCK] - 1, 1)
        violations = _violations(block @ total, products, signs[visits], margins.astype(rows.dtype))
        visit, label = np.nonzero(violations != 0)
        sign = violations[visit, label]
        np.add.at(counts, (visits[visit], label), sign * share[start + visit])
        if dual:
            np.add.at(total, (visits[visit], label), sign)
        else:
            total += block.T @ violations
    totals = counts.sum(axis=0).astype(vectors.dtype)
    weights = counts.T.astype(vectors.dtype) @ vectors - np.outer(totals, origin)
    return np.column_stack([weights, bias**2 * totals - weights @ origin])


def _gram(vectors: Array, origin: Array) -> Array:
    """All products of ``vectors − origin``, without a copy of the vectors."""
    gram = vectors @ vectors.T
    along = vectors @ origin - origin @ origin / 2
    gram -= along
    gram -= along[:, None]
    return gram


def _violations(scores: Array, products: Array, signs: Array, margins: Array) -> Array:
    """``y`` where a visit violates its margin and 0 elsewhere, for a block of visits in turn.

    Each violation moves the scores of the visits after it. Guessing them all and correcting until
    nothing changes equals going one by one, as every round settles at least one more visit.
    """
    earlier = np.tril(products, -1)
    found = np.zeros_like(signs)
    while True:
        again = signs * (signs * (scores + earlier @ found) < margins[:, None])
        if np.array_equal(again, found):
            return found
        found = again


def svm_scores(vectors: Array, model: Array) -> Array:
    """``(n, classes)`` values of ``w·x + b``; the greatest names the class (clause SVM-3)."""
    return vectors @ model[:, :-1].T + model[:, -1]
