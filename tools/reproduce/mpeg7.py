"""Finding silhouettes: the bull's-eye score on MPEG-7, upright and turned."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from refimpl import METHODS
from refimpl.image import Array

from . import peers
from .pools import classes_in
from .recognition import Bench, by_class
from .report import mean_and_error, table
from .retrieval import distances, encoded
from .turning import turned_at_random

OURS = ("dogrsa-polar", "dogrsa-joint", "dogrsa")
PEERS = {
    "Fourier descriptor": peers.fourier_descriptor,
    "HOG": peers.hog,
    "Hu moments": peers.hu_moments,
}


def bullseye(distances: Array, label: Array) -> Array:
    """By class, the percentage of a shape's ``n`` classmates that are among its ``2n`` nearest."""
    classmates = np.bincount(label)[label]
    right = label[np.argsort(distances, stable=True)] == label[:, None]
    near = np.arange(len(label)) < 2 * classmates[:, None]
    return by_class((right & near).sum(axis=1) / classmates, label)


def silhouettes(bench: Bench) -> str:
    """Every shape as a query among all, for the classes that parameters saw and the others."""
    classes = classes_in(bench.data / "mpeg7").values()
    paths = [path for paths in classes for path in paths]
    label = np.repeat(range(len(classes)), [len(each) for each in classes])

    def between(name: str, shapes: Sequence[Any]) -> Array:
        if name in PEERS:
            return peers.euclidean(peers.described(PEERS[name], shapes, bench.runner))
        return distances(METHODS[name], encoded(bench, METHODS[name], shapes, []))

    def scores(name: str) -> list[Array]:
        kinds = paths, turned_at_random(paths, silhouettes=True)
        return [bullseye(between(name, shapes), label) for shapes in kinds]

    rows = []
    for name in (*OURS, *PEERS):
        upright, turned = bench.cache(f"mpeg7 {name}", partial(scores, name))
        figures = map(mean_and_error, (upright, turned, upright[::2], upright[1::2]))
        rows.append([name if name in PEERS else f"`{name}`", *figures])
    header = ["method", "upright", "turned at random", "tuning classes", "other classes"]
    return table(header, rows)
