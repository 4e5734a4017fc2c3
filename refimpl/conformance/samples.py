"""Checks of whole models and indexes: a user's own, and small ones trained for the purpose."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..image import Array, clutter
from ..matching.calibration import Calibration
from ..pipelines.coders import Coder, Llc
from ..pipelines.extractors import Dogrsa, MtpMst
from ..pipelines.index import Index
from ..pipelines.methods import METHODS, Channel, Method
from ..pipelines.recognizer import Recognizer
from . import Profile, Values, models, steps
from .compare import Mismatch
from .port import Port
from .runner import Check, Failure, Timing
from .scenes import Seeded

CLAUSES = {"predict": "MODEL-1 to MODEL-6", "search": "MODEL-1 to MODEL-5, MODEL-7"}
TOP = 10
NAMES = [
    "b",
    "é",
    "a",
    "Z",
    "\U0001d538",
    "\uff21",
    'a "b"',
    "10",
    "9",
]  # Sorted in many wrong ways.


def model_check(path: str, name: str, picture: Array) -> Check:
    """The check of the model or index at `path` on one picture."""
    given: Values = {"path": os.path.abspath(path), "picture": picture}
    if isinstance(steps.load(path), Index):
        return whole_check(f"search/{name}", "search", given | {"top": TOP})
    return whole_check(f"predict/{name}", "predict", given)


def whole_check(id: str, op: str, given: Values) -> Check:
    """The check of one request to `predict` or `search`."""

    def run(port: Port, profile: Profile) -> Timing:
        _attempt(op, given, port)
        start = time.perf_counter()
        steps.WHOLE[op](**given)
        return Timing(port.time, time.perf_counter() - start)

    return Check(id, op, CLAUSES[op], "", run)


def pictures(longest: int, seed: int) -> dict[str, Array]:
    """Pictures that take each way into a method that shrinks to `longest`."""
    rng, scene = np.random.default_rng(seed), Seeded(f"pictures {seed}", style="clutter")
    star = clutter.scene("star", rng, (47, 59))
    shape = longest + longest // 2, 2 * longest + 1
    return {
        "small": star,
        "colour": np.dstack([scene.image(*shape) for _ in range(3)]),
        "framed": np.pad(
            clutter.scene("arrow", rng, (53, 41)), [(9, 70), (31, 5)], constant_values=250
        ),
        "sliver": star[22:24],
        "blank": np.full((31, 37), 140, np.uint8),
    }


def sample_checks(folder: Path, seed: int) -> Iterator[Check]:
    """A check for each sample, which trains it and tries it on several pictures."""

    def run(op: str, name: str, train: Callable[[], Any], port: Port, profile: Profile) -> None:
        path, trained = str(folder / f"{op}-{name}.npz"), train()
        trained.save(path)
        if name.endswith("by-columns"):
            _store_by_columns(path)
        shown = [*pictures(trained.method.longest, seed).values(), _training(seed)[0][0]]
        for picture, top in zip(shown, (3, 1000, 1, 5, 2, 7), strict=True):
            given = {"path": path, "picture": picture} | ({"top": top} if op == "search" else {})
            _attempt(op, given, port, temporary_file=True)

    for op, name, train in _samples(seed):
        yield Check(f"{op}/{name}", op, CLAUSES[op], "", partial(run, op, name, train))


def _attempt(op: str, given: Values, port: Port, temporary_file: bool = False) -> None:
    try:
        models.judge(given, port(op, given))
    except Mismatch as mismatch:
        raise Failure(given, mismatch, temporary_file=temporary_file) from None


def _samples(seed: int) -> Iterator[tuple[str, str, Callable[[], Recognizer | Index]]]:
    """The shipped methods made small, and methods in which no parameter has its default."""
    odd_patches = MtpMst(
        c=0.08, thin=True, soft=64, scales=(4, 7, 11), threshold=0.17, limit=131, all_sizes=True
    )
    odd_channels = (
        Channel(odd_patches, Llc(37, (3, 1), 3, 0.2, sample=300), 0.6, part=1),
        Channel(odd_patches, Llc(67, (2,), 7, 0.01, sample=30), 1.7),
        Channel(MtpMst(c=0.3, thin=False, threshold=0.9), Llc(3, sample=300), 0.9, part=1),
    )
    odd_mst = Method("odd", "cosine", odd_channels, longest=53)
    histograms = Channel(Dogrsa(4, 9, 7, 0.22), Coder(), 0.5), Channel(Dogrsa(3, 2, 5), Coder(), 2)
    odd_dogrsa = Method("odd", "intersection", histograms, longest=53)

    def model(method: Method, labels: list[Any], **options: Any) -> Recognizer:
        images, names = _training(seed)
        numbers = np.unique(names, return_inverse=True)[1]
        return Recognizer(method, seed=seed, **options).fit(images, [labels[i] for i in numbers])

    def doubting_model() -> Recognizer:
        """Its threshold lies amid the pictures' best scores, so that some of them are unknown."""
        trained = model(odd_dogrsa, NAMES, unknown="other", no_contours="none")
        scores = trained.decision_function(list(pictures(odd_dogrsa.longest, seed).values()))
        threshold = float(scores[scores.any(axis=1)].max(axis=1).mean())
        calibration = Calibration(sharpness=1.0, threshold=threshold)
        trained.classifier_ = replace(trained.classifier_, calibration=calibration)
        return trained

    def index(method: Method) -> Index:
        """Many entries are equal, so that their keys decide their order, and one is blank."""
        images = _training(seed)[0]
        keys: list[Any] = [*NAMES, 10, 9, -3, "blank", *range(100, 100 + len(images))]
        copies = [images[0]] * (len(NAMES) + 3)
        return Index(method, seed=seed).add([*copies, 0 * images[0], *images], keys)

    yield "predict", "odd-mst", partial(model, odd_mst, NAMES, no_contours="none")
    yield (
        "predict",
        "odd-mst-by-columns",
        partial(model, odd_mst, [10, 9, -3, 2**40, 0], no_contours=0),
    )
    yield "predict", "odd-dogrsa", partial(model, odd_dogrsa, NAMES)
    yield "predict", "trimmed", partial(model, replace(odd_dogrsa, trim=True), NAMES)
    yield "predict", "unknown", doubting_model
    yield "search", "odd-mst", partial(index, odd_mst)
    yield "search", "odd-dogrsa", partial(index, odd_dogrsa)
    yield "search", "odd-dogrsa-by-columns", partial(index, odd_dogrsa)
    yield "predict", "vlad", partial(model, _small(METHODS["mst-sift-vlad"]), NAMES)
    for name in ("mtp-mst", "mtp-mst-literal", "dense-mst", "sift-fuzzy", "dogrsa-polar"):
        yield "predict", name, partial(model, _small(METHODS[name]), NAMES)
    yield "search", "signs", partial(index, replace(odd_mst, distance="signs"))
    for name in ("dogrsa", "dogrsa-joint", "dogrsa-polar", "sift-spm"):
        yield "search", name, partial(index, _small(METHODS[name]))


def _training(seed: int) -> tuple[list[Array], list[str]]:
    return clutter.scenes(2, seed, (41, 52))


def _small(method: Method) -> Method:
    """With its vector's full length, but small images, few patches and few centres."""

    def with_less(part: Any, name: str, most: int) -> Any:
        return replace(part, **{name: most}) if hasattr(part, name) else part

    channels = tuple(
        replace(
            channel,
            features=with_less(channel.features, "limit", 301),
            coder=with_less(channel.coder, "sample", 300),
        )
        for channel in method.channels
    )
    return replace(method, channels=channels, longest=53)


def _store_by_columns(path: str) -> None:
    """Rewrite a file with its matrices in Fortran order, which a loader must obey."""
    with np.load(path) as members:
        arrays: Values = {name: np.asfortranarray(array) for name, array in members.items()}
    np.savez(path, **arrays)
