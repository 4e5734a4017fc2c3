"""Dividing labelled vectors into *folds*: parts that are held out of training in turn.

A classifier that is tested on another view of an object that it has learned seems better than it
is. So vectors that belong together go into one fold: by their *group*, where the user names one,
and otherwise by their likeness.
"""

import numpy as np

from ..image import Array
from ..kernels import batches


def folds_by_group(groups: Array, labels: Array, count: int) -> Array:
    """Each item's fold, out of `count`, with every group whole and every class spread evenly.

    Groups are dealt in the order of their numbers, each to the fold that so far has the fewest
    groups of its classes.

    Parameters
    ----------
    groups, labels : (n,) arrays of numbers from 0; a group may span classes
    """
    folds = np.zeros(len(groups), int)
    dealt = np.zeros((labels.max() + 1, count), int)
    for members in members_of_each(groups):
        classes = np.unique(labels[members])
        folds[members] = fold = dealt[classes].sum(axis=0).argmin()
        dealt[classes, fold] += 1
    return folds


def groups_by_likeness(vectors: Array, labels: Array, count: int) -> Array:
    """Each vector's group, when every class is cut into `count` equal groups of like vectors."""
    groups = np.zeros(len(labels), int)
    for label, members in enumerate(members_of_each(labels)):
        centred = vectors[members] - vectors[members].mean(axis=0)
        free = np.ones(len(members), bool)
        for part, share in enumerate(np.array_split(members, min(count, len(members)))):
            taken = _gathered(centred, free, len(share))
            free[taken] = False
            # Later parts are the leftovers of earlier ones, so each class starts at another number.
            groups[members[taken]] = label * count + (label + part) % count
    return groups


def members_of_each(numbers: Array) -> list[Array]:
    """For each distinct number, from the least, the positions that hold it."""
    return batches.groups(numbers)


def _gathered(vectors: Array, free: Array, size: int) -> Array:
    """`size` free rows: the first, then again and again as many more, the most like those taken."""
    taken = np.flatnonzero(free)[:1]
    while len(taken) < size:
        likeness = np.where(free, vectors @ vectors[taken].sum(axis=0), -np.inf)
        likeness[taken] = np.inf
        taken = np.argsort(-likeness, stable=True)[: min(2 * len(taken), size)]
    return taken
