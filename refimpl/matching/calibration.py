"""From an SVM's scores to probabilities, and to knowing when a vector is of none of its classes.

Both are learned from *held-out* scores: those that training vectors get from SVMs trained without
them. The probabilities are a softmax with one learned factor, which is known as temperature
scaling.
"""

from dataclasses import dataclass

import numpy as np

from ..image import Array
from ..kernels.softmax import softmax
from .folds import folds_by_group, groups_by_likeness, members_of_each
from .training import COST, Trainer

FOLDS = 5
ENOUGH = 1000  # No more folds are held out once this many vectors have been.
KNOWN = 0.95  # The share of held-out vectors whose top score reaches the threshold.
SHARPNESS = 2.0**-7, 2.0**10  # Its least and its greatest.
NEVER = -1  # The fold of a vector that is never held out.


@dataclass(frozen=True)
class Calibration:
    """What an SVM's scores mean."""

    sharpness: float
    """Probabilities are the softmax of the scores times this."""
    threshold: float
    """A vector whose top score is below this is of none of the classes."""

    def probabilities(self, scores: Array) -> Array:
        """The probability of each class, along the last axis, given that it is one of them."""
        return softmax(self.sharpness * scores.T.astype(np.float64)).T

    def is_unknown(self, scores: Array) -> Array:
        """Whether no class, along the last axis, scores enough."""
        return scores.max(axis=-1).astype(np.float64) < self.threshold


def train_calibrated(
    vectors: Array,
    labels: Array,
    *,
    cost: float = COST,
    seed: int = 0,
    weights: Array | None = None,
    groups: Array | None = None,
) -> tuple[Array, Calibration | None]:
    """An SVM as from `train_svm`, and its calibration, unless no vector can be held out.

    Parameters
    ----------
    vectors : (n, dims) array
    labels : (n,) classes, numbered from 0
    weights : (n,) positive numbers: how much each vector counts
    groups : (n,) numbers from 0; vectors of one group are held out together
    """
    if groups is None:
        groups = groups_by_likeness(vectors, labels, FOLDS)
    folds = _folds(groups, labels)
    weights = np.ones(len(labels)) if weights is None else weights
    trainer = Trainer(vectors, labels, cost=cost, seed=seed, sample_weight=weights)
    svm = trainer.model()
    held_out = [folds == fold for fold in np.unique(folds[folds != NEVER])]
    if not held_out:
        return svm, None
    scores = np.vstack([trainer.held_out_scores(mask) for mask in held_out])
    rows = np.concatenate([np.flatnonzero(mask) for mask in held_out])
    return svm, calibrate(scores, labels[rows], weights[rows])


def calibrate(scores: Array, labels: Array, weights: Array) -> Calibration:
    """The calibration that fits ``(n, classes)`` held-out scores of vectors with these labels."""
    scores = scores.astype(np.float64)
    top = scores.max(axis=1)
    threshold = np.quantile(top, 1 - KNOWN, weights=weights, method="inverted_cdf")
    return Calibration(_matching_sharpness(scores, labels, weights), float(threshold))


def _folds(groups: Array, labels: Array) -> Array:
    """Each vector's fold, or `NEVER` if it is not needed or its class cannot spare it."""
    folds = folds_by_group(groups, labels, FOLDS)
    for members in members_of_each(labels):
        if np.ptp(folds[members]) == 0:
            folds[members] = NEVER
    held_so_far = np.bincount(folds[folds != NEVER], minlength=FOLDS).cumsum()
    return np.where(folds <= np.searchsorted(held_so_far, ENOUGH), folds, NEVER)


def _matching_sharpness(scores: Array, labels: Array, weights: Array) -> float:
    """The sharpness at which the answers' mean probability is the share of them that are right.

    That mean rises with the sharpness, so bisection finds it. Maximum likelihood would leave the
    answers too unsure, to suit the few vectors whose own class scores very badly.
    """
    count = len(labels)
    right = np.average(scores.argmax(axis=1) == labels, weights=weights)
    wanted = (count * right + 1) / (count + 2)  # Laplace's rule: a few answers give no certainty.
    low, high = SHARPNESS
    while high > low * 1.0001:
        middle = (low * high) ** 0.5
        expected = np.average(softmax(middle * scores.T).max(axis=0), weights=weights)
        low, high = (middle, high) if expected < wanted else (low, middle)
    return float(low)
