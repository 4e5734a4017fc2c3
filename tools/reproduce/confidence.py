"""Whether the best method's probabilities can be believed, and whether it knows a stranger."""

from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

from refimpl import METHODS
from refimpl.image import Array
from refimpl.matching.calibration import train_calibrated
from refimpl.matching.pegasos import svm_scores

from .pools import Pool, caltech, eth80
from .recognition import Bench, stand_ins
from .report import spread, table

METHOD = METHODS["mst-sift-vlad"]
BANDS = ((0, 45), (45, 65), (65, 85), (85, 95), (95, 100))  # Of probability, in percent.
HALVINGS = 10  # Random choices of the known half of the classes.


def answers(bench: Bench, pool: Pool, size: int, splits: int, grouped: bool) -> Array:
    """``(2, answers)`` percentages: each answer's probability, and 100 or 0 for right or wrong."""
    vectors, columns = stand_ins(bench.products(pool, METHOD)), []
    for train, test in pool.splits(size, splits):
        items = np.column_stack([pool.label, pool.item])[train]
        groups = np.unique(items, axis=0, return_inverse=True)[1].ravel() if grouped else None
        svm, calibration = train_calibrated(
            vectors[train], pool.label[train], cost=METHOD.cost, groups=groups
        )
        probabilities = calibration.probabilities(svm_scores(vectors[test], svm))
        right = probabilities.argmax(axis=1) == pool.label[test]
        columns.append([probabilities.max(axis=1), right])
    return 100 * np.hstack(columns)


def calibration(bench: Bench) -> str:
    """In each band of probability, the mean probability given and the share that was right."""
    trials = {
        "Caltech-101, 15 training images": (caltech(bench.data), 15, 3, False),
        "ETH-80": (eth80(bench.data), 5, 20, False),
        "ETH-80, with each object a group": (eth80(bench.data), 5, 20, True),
    }
    rows = []
    for name, trial in trials.items():
        given, right = bench.cache(f"calibration {name} {METHOD}", partial(answers, bench, *trial))
        bands = [(low < given) & (given <= high) for low, high in BANDS]
        cells = [
            f"{given[band].mean():.0f} → **{right[band].mean():.0f}** ({band.sum():,})"
            if band.any()
            else ""
            for band in bands
        ]
        rows.append([name, *cells])
    return table(["probability given, %", *(f"{low} to {high}" for low, high in BANDS)], rows)


def strangers(bench: Bench, size: int) -> Array:
    """``(3, halvings)`` percentages: known ones kept, unknown ones caught, and the ROC's area."""
    pool, rng = caltech(bench.data), np.random.default_rng(0)
    vectors, classes = stand_ins(bench.products(pool, METHOD)), pool.label.max() + 1
    figures = []
    for train, test in pool.splits(size, HALVINGS):
        known = np.isin(pool.label, rng.permutation(classes)[: classes // 2])
        labels = np.unique(pool.label[train & known], return_inverse=True)[1]
        svm, calibration = train_calibrated(vectors[train & known], labels, cost=METHOD.cost)
        scores, known = svm_scores(vectors[test], svm), known[test]
        refused = calibration.is_unknown(scores)
        area = roc_auc_score(known, scores.max(axis=1))
        figures.append([1 - refused[known].mean(), refused[~known].mean(), area])
    return 100 * np.transpose(figures)


def unknown(bench: Bench) -> str:
    """Half of Caltech-101's classes are trained on, and all are tested."""
    rows = [
        [
            size,
            *map(spread, bench.cache(f"unknown {size} {METHOD}", partial(strangers, bench, size))),
        ]
        for size in (15, 30)
    ]
    header = [
        "training images",
        "known pictures kept",
        "unknown ones caught",
        "area under the curve",
    ]
    return table(header, rows)
