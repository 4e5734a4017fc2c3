"""Our most accurate method: what its torque channels add, and what its compact index costs."""

from dataclasses import replace
from functools import partial

import numpy as np

from refimpl import METHODS, evaluate_recognition
from refimpl.image import Array

from . import eth80, pools, retrieval
from .recognition import Bench
from .report import accuracy, gain, table

WHOLE = METHODS["mst-sift-vlad"]
PARTS = {
    "`mst-sift-vlad`": WHOLE,
    "without its torque channels": replace(WHOLE, channels=WHOLE.channels[2:]),
    "its torque channels alone": replace(WHOLE, channels=WHOLE.channels[:2]),
}
SPLITS = 20
HALVES = 100


def full_protocol(bench: Bench) -> str:
    """Three splits of all Caltech-101's images by `evaluate_recognition`, with no short cut."""
    classes = pools.classes_in(bench.data / "caltech101")

    def split(name: str, seed: int) -> Array:
        [result] = evaluate_recognition(classes, name, train=[30], seed=seed, runner=bench.runner)
        return result.by_class

    rows = []
    for name in ("mst-sift-vlad", "curvature-vlad"):
        splits = [bench.cache(f"full {name} {n}", partial(split, name, n)) for n in range(3)]
        scores = np.array(splits)
        each = ", ".join(f"{mean:.1f}" for mean in scores.mean(axis=1))
        rows.append([f"`{name}`", accuracy(scores), each])
    return table(["method", "accuracy", "each split"], rows)


def parts(bench: Bench) -> str:
    """Caltech-101 with 30 training images, and ETH-80."""
    caltech, objects = pools.caltech(bench.data), pools.eth80(bench.data)
    results = {
        label: (
            bench.accuracies(caltech, method, 30, SPLITS),
            bench.accuracies(objects, method, eth80.OBJECTS, eth80.SPLITS),
        )
        for label, method in PARTS.items()
    }
    (whole, whole_eth), (rest, rest_eth), _ = results.values()
    rows = [
        [label, *map(accuracy, (scores, scores[:, ::2], scores[:, 1::2], eth))]
        for label, (scores, eth) in results.items()
    ]
    halves = (gain(whole[:, first::2], rest[:, first::2]) for first in (0, 1))
    rows.append(["what torque adds", gain(whole, rest), *halves, gain(whole_eth, rest_eth)])
    return table(["", "Caltech-101", "its tuning classes", "its other classes", "ETH-80"], rows)


def index(bench: Bench) -> str:
    """First matches among all of Caltech-101's classes, with 5 images of each stored."""
    caltech = pools.caltech(bench.data).first(15)
    pool = caltech.where("unseen by codebooks", caltech.item >= caltech.codebook_items)

    def first_matches() -> list[Array]:
        vectors = retrieval.encoded(bench, WHOLE, pool.images, caltech.codebook_images)
        kinds = (
            retrieval.distances(m, vectors) for m in (replace(WHOLE, distance="cosine"), WHOLE)
        )
        return [retrieval.scores(distances, pool.label, HALVES)[0] for distances in kinds]

    whole, signs = bench.cache(f"index of {WHOLE}", first_matches)
    rows = [
        ["whole vectors, by cosine", f"{4 * WHOLE.length:,}", accuracy(whole), ""],
        ["signs, as `Index` does", f"{WHOLE.length // 8:,}", accuracy(signs), gain(signs, whole)],
    ]
    return table(["stored", "bytes an image", "first match", "gain"], rows)
