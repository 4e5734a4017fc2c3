"""Recognition on Caltech-101: the tables of Xu et al., and what each departure is worth."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from refimpl import METHODS, Method
from refimpl.image import Array

from .pools import caltech
from .recognition import Bench
from .report import accuracy, gain, table

SIZES = (5, 10, 15, 20, 25, 30)
SPLITS = 5
XU_ET_AL = (48.17, 57.65, 62.33, 65.32, 67.39, 68.97)
PUBLISHED = {
    "mtp-mst-literal": XU_ET_AL,
    "mtp-mst": XU_ET_AL,
    "dense-mst": (37.67, 47.62, 52.75, 56.59, 58.82, 60.61),
    "shape-context": (40.48, 49.43, 54.56, 57.59, 59.92, 61.54),
    "kas": (24.47, 31.80, 35.86, 38.64, 40.64, 41.99),
    "sift-llc": (51.15, 59.77, 65.43, 67.74, 70.16, 73.44),
    "mtp-mst+sift": (53.60, 64.01, 69.15, 72.40, 74.52, 76.22),
}
OTHERS = ("mst-sift-vlad", "curvature-vlad", "dogrsa-joint", "dogrsa-polar", "dogrsa")
COMPARED = [
    ("mtp-mst", "kas"),
    ("mtp-mst", "shape-context"),
    ("mtp-mst", "dense-mst"),
    ("mtp-mst+sift", "sift-llc"),
]
# What changes in the extractor, step by step from the literal method to `mtp-mst`.
DEPARTURES = {
    "descriptors are not aligned": {"align": False},
    "edges are not thinned": {"thin": False},
    "at most 15,000 patches: `mtp-mst`": {"limit": 15_000},
}


def results(bench: Bench, name: str, size: int) -> Array:
    """``(splits, classes)`` accuracies of a method with `size` training images a class."""
    return bench.accuracies(caltech(bench.data), METHODS[name], size, SPLITS)


def recognition(bench: Bench) -> str:
    """Every method at every training size, over the paper's figures."""
    rows = []
    for name in (*PUBLISHED, *OTHERS):
        rows.append([f"`{name}`", *(accuracy(results(bench, name, size)) for size in SIZES)])
        if name in PUBLISHED and name != "mtp-mst-literal":
            rows.append(["*as published*", *(f"*{each:.2f}*" for each in PUBLISHED[name])])
    return table(["method", *SIZES], rows)


def comparisons(bench: Bench) -> str:
    """The differences between methods that the paper argues from."""
    rows = []
    for better, worse in COMPARED:
        row = [f"`{better}` over `{worse}`"]
        for size in (15, 30):
            claimed = np.subtract(PUBLISHED[better], PUBLISHED[worse])[SIZES.index(size)]
            here = gain(results(bench, better, size), results(bench, worse, size))
            row += [f"*{claimed:+.1f}*", here]
        rows.append(row)
    return table(["lead of", "published, 15", "here, 15", "published, 30", "here, 30"], rows)


def plot(bench: Bench, path: Path) -> None:
    """Draw `recognition`."""
    figure = Figure((8, 5.5), layout="constrained")
    axes = figure.subplots()
    for name in (*PUBLISHED, "mst-sift-vlad"):
        means = [results(bench, name, size).mean() for size in SIZES]
        [line] = axes.plot(SIZES, means, "o-", label=name)
        if name in PUBLISHED and name != "mtp-mst-literal":
            axes.plot(SIZES, PUBLISHED[name], ":", color=line.get_color())
    axes.set(xlabel="training images a class", ylabel="mean per-class accuracy (%)")
    axes.set_title("Caltech-101: measured here (solid) and as published (dotted)")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    figure.savefig(path, dpi=100)


def steps() -> dict[str, Method]:
    """The literal method, and each method that one more departure makes of it."""
    method = METHODS["mtp-mst-literal"]
    methods = {"none: `mtp-mst-literal`": method}
    for label, changes in DEPARTURES.items():
        features = replace(method.channels[0].features, **changes)
        method = replace(
            method, channels=tuple(replace(c, features=features) for c in method.channels)
        )
        methods[label] = method
    return methods


def departures(bench: Bench) -> str:
    """Each step's accuracy with 10 training images, and its gain over the step before."""
    pool = caltech(bench.data).first(15)
    scores = {label: bench.accuracies(pool, each, 10, 20) for label, each in steps().items()}
    gains = ["", *(gain(after, before) for before, after in pairwise(scores.values()))]
    rows = zip(scores, map(accuracy, scores.values()), gains, strict=True)
    return table(["departure added", "accuracy", "gain"], rows)
