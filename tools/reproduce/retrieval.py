"""The DoGRSA paper's retrieval experiment, with every method on the same halves."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from refimpl import METHODS, Method
from refimpl.image import Array
from refimpl.matching.distances import DISTANCES
from refimpl.pipelines.encoder import Encoder

from . import peers
from .pools import classes_in
from .recognition import Bench, by_class
from .report import accuracy, gain, table

EIGHT = (
    "Motorbikes",
    "airplanes",
    "bonsai",
    "chair",
    "elephant",
    "gramophone",
    "laptop",
    "sunflower",
)
PUBLISHED = {"sift-bow": 38.25, "sift-fuzzy": 47.98, "sift-spm": 59.19, "dogrsa": 66.5}
OURS = ("dogrsa-joint", "dogrsa-polar", "curvature-vlad", "mst-sift-vlad")
IMAGES = 53  # Of each class, at most.
HALVES = 1000


def halves(label: Array, count: int) -> Iterator[Array]:
    """Masks of the stored images: a random half of each class, rounded up."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        stored = np.zeros(len(label), bool)
        for each in np.unique(label):
            inside = rng.permutation(np.flatnonzero(label == each))
            stored[inside[::2]] = True
        yield stored


def distances(method: Method, vectors: Array) -> Array:
    """From each image as a query to each as an entry, as an index of this method has them."""
    collection = DISTANCES[method.distance]
    return collection(collection.entry(vectors)).distances(vectors)


def encoded(bench: Bench, method: Method, images: Sequence[Any], codebook: Sequence[Any]) -> Array:
    """The vectors of some images, with any codebook learned from others."""
    encoder = Encoder.fit(method, codebook, 0, bench.runner)
    return np.array(list(bench.runner.map(encoder.encode, images, method.name, method.framing)))


def scores(distances: Array, label: Array, count: int = HALVES) -> Array:
    """``(3, halves, classes)`` percentages: first match, precision at 10, average precision."""
    figures = []
    for stored in halves(label, count):
        order = np.argsort(distances[np.ix_(~stored, stored)], stable=True)
        asked = label[~stored]
        right = label[stored][order] == asked[:, None]
        precision = right.cumsum(axis=1) / np.arange(1, stored.sum() + 1)
        average = (right * precision).sum(axis=1) / right.sum(axis=1)
        figures.append([by_class(each, asked) for each in (right[:, 0], precision[:, 9], average)])
    return np.swapaxes(figures, 0, 1)


def eight_classes(bench: Bench) -> str:
    """The paper's Table 1, with our methods and HOG added."""
    classes = classes_in(bench.data / "caltech101")
    images = [path for name in EIGHT for path in classes[name][:IMAGES]]
    label = np.repeat(range(len(EIGHT)), [len(classes[name][:IMAGES]) for name in EIGHT])
    codebook = [path for name in classes if name not in EIGHT for path in classes[name][:2]]

    def of_method(name: str) -> Array:
        method = METHODS[name]
        return scores(distances(method, encoded(bench, method, images, codebook)), label)

    def of_hog() -> Array:
        return scores(peers.euclidean(peers.described(peers.hog, images, bench.runner)), label)

    results = {
        f"`{name}`": bench.cache(f"eight {name}", partial(of_method, name))
        for name in (*PUBLISHED, *OURS)
    }
    results["HOG"] = bench.cache("eight hog", of_hog)
    baseline = results["`dogrsa`"][0]
    rows = [
        [
            name,
            PUBLISHED.get(name.strip("`"), ""),
            accuracy(first),
            "" if name == "`dogrsa`" else gain(first, baseline),
            accuracy(ten),
            accuracy(average),
        ]
        for name, (first, ten, average) in results.items()
    ]
    header = [
        "method",
        "paper",
        "first match",
        "over `dogrsa`",
        "precision at 10",
        "average precision",
    ]
    reached = np.mean(baseline.mean(axis=1) >= PUBLISHED["dogrsa"])
    return (
        table(header, rows)
        + f"\n`dogrsa` reaches its paper's figure on {reached:.0%} of the halves.\n"
    )
