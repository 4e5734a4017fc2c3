"""Recognition on ETH-80, of objects that training never saw."""

import numpy as np

from refimpl import METHODS, Vectorizer
from refimpl.image import Array

from . import peers
from .pools import eth80
from .recognition import Bench, accuracies, inner_products, stand_ins
from .report import accuracy, gain, table
from .turning import turned_at_random

OBJECTS = 5  # Of each class's ten, for training; the other five are tested.
SPLITS = 20
UPRIGHT = (
    "mtp-mst-literal",
    "mtp-mst",
    "dense-mst",
    "shape-context",
    "kas",
    "sift-llc",
    "mtp-mst+sift",
    "mst-sift-vlad",
    "curvature-vlad",
    "dogrsa-joint",
    "dogrsa-polar",
    "dogrsa",
)
HOG = "HOG and `LinearSVC`"


def upright_and_turned(bench: Bench, name: str, any_angle: bool) -> Array:
    """``(2, splits, classes)`` accuracies, on either kind of picture, after training upright."""
    pool, method = eth80(bench.data), METHODS[name]

    def products() -> Array:
        vectorizer = Vectorizer(method, any_angle=any_angle)
        vectorizer.fit(pool.codebook_images, runner=bench.runner)
        pictures = [*pool.images, *turned_at_random(pool.images, silhouettes=False)]
        return inner_products(vectorizer.transform(pictures, runner=bench.runner))

    kinds = np.split(stand_ins(bench.cache(f"eth80 turned {any_angle} {method}", products)), 2)
    return np.array([accuracies(pool, kinds[0], k, OBJECTS, SPLITS, method.cost) for k in kinds])


def hog(bench: Bench) -> Array:
    """As `upright_and_turned`, for the peer."""

    def compute() -> list[Array]:
        pool = eth80(bench.data)
        pictures = pool.images, turned_at_random(pool.images, silhouettes=False)
        kinds = [peers.described(peers.hog, each, bench.runner) for each in pictures]
        return [peers.linear_svc(pool, kinds[0], kind, OBJECTS, SPLITS) for kind in kinds]

    return bench.cache("eth80 hog", compute)


def upright(bench: Bench) -> str:
    """Each method beside the peer."""
    peer, _ = hog(bench)
    rows = []
    for name in UPRIGHT:
        scores = bench.accuracies(eth80(bench.data), METHODS[name], OBJECTS, SPLITS)
        rows.append([f"`{name}`", accuracy(scores), gain(scores, peer)])
    return table(["method", "accuracy", "lead over HOG"], [*rows, [HOG, accuracy(peer), ""]])


def turned(bench: Bench) -> str:
    """What turning the test pictures costs, with and without `any_angle`."""
    results = {
        "`mst-sift-vlad`": upright_and_turned(bench, "mst-sift-vlad", any_angle=False),
        "`mst-sift-vlad` with `any_angle`": upright_and_turned(
            bench, "mst-sift-vlad", any_angle=True
        ),
        "`dogrsa-polar`": upright_and_turned(bench, "dogrsa-polar", any_angle=False),
        HOG: hog(bench),
    }
    rows = [[name, *map(accuracy, scores)] for name, scores in results.items()]
    return table(["method", "upright", "turned at random"], rows)
