"""Checks of whole models and indexes: a user's own, and small ones trained for the purpose."""

import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..files.store import Arrays
from ..image import Array, clutter
from ..matching.calibration import Calibration
from ..pipelines.index import Index
from ..pipelines.methods import METHODS, Method, method_named
from ..pipelines.recognizer import Recognizer
from . import Profile, Values, models, steps
from .compare import Mismatch
from .odd_methods import CROWDED, ODD_DOGRSA, ODD_MST, ODD_VLAD, SIBLINGS
from .port import Port
from .runner import Check, Failure, Timing
from .scenes import Seeded

CLAUSES = {"predict": "MODEL-1 to MODEL-6", "search": "MODEL-1 to MODEL-5, MODEL-7"}
TOP = 10
FEW = ("familiar", "small")  # Pictures enough for a sample that is slow, or is about its file.
# Strings that are easily sorted or decoded wrongly.
NAMES = ["b", "é", "a", "Z", "\U0001d538", "\uff21", 'a "b"', "10", "9"]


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


class Sample(NamedTuple):
    """A small model or index to try a port on."""

    op: str
    name: str
    train: Callable[[], Recognizer | Index]
    rewrites: tuple[Callable[[Arrays], Arrays], ...] = ()
    """Changes to make to the stored arrays."""
    only: tuple[str, ...] = ()
    """The pictures to try, if not all of them."""


def sample_checks(folder: Path, seed: int) -> Iterator[Check]:
    """A check for each sample, which trains it and tries it on several pictures."""

    def run(sample: Sample, port: Port, profile: Profile) -> None:
        path, trained = str(folder / f"{sample.op}-{sample.name}" / "stored.npz"), sample.train()
        os.makedirs(os.path.dirname(path), exist_ok=True)  # All have one name, as users' may.
        trained.save(path)
        if sample.rewrites:
            with np.load(path) as members:
                arrays: Values = dict(members)
            np.savez(path, **reduce(lambda each, rewrite: rewrite(each), sample.rewrites, arrays))
        # Most samples start and end with one picture, in case a port remembers its features.
        named = {"familiar": _training(seed)[0][0]}
        named |= pictures(method_named(trained.method).longest, seed)
        shown = [named[name] for name in sample.only or [*named, "familiar"]]
        for picture, top in zip(shown, (7, 3, 1000, 1, 5, 2, 1), strict=False):
            given = {"path": path, "picture": picture}
            given |= {"top": top} if sample.op == "search" else {}
            _attempt(sample.op, given, port, temporary_file=True)

    for sample in _samples(seed):
        id = f"{sample.op}/{sample.name}"
        yield Check(id, sample.op, CLAUSES[sample.op], "", partial(run, sample))


def _attempt(op: str, given: Values, port: Port, temporary_file: bool = False) -> None:
    try:
        models.judge(given, port(op, given))
    except Mismatch as mismatch:
        raise Failure(given, mismatch, temporary_file=temporary_file) from None


def _samples(seed: int) -> Iterator[Sample]:
    def model(method: Method, labels: list[Any] = NAMES, **options: Any) -> Recognizer:
        images, names = _training(seed)
        numbers = np.unique(names, return_inverse=True)[1]
        return Recognizer(method, seed=seed, **options).fit(images, [labels[i] for i in numbers])

    def doubting_model() -> Recognizer:
        """Its threshold lies amid the pictures' best scores, so that some of them are unknown."""
        trained = model(ODD_DOGRSA, unknown="other", no_contours="none")
        scores = trained.decision_function(list(pictures(ODD_DOGRSA.longest, seed).values()))
        threshold = float(scores[scores.any(axis=1)].max(axis=1).mean())
        calibration = Calibration(sharpness=1.0, threshold=threshold)
        trained.classifier_ = replace(trained.classifier_, calibration=calibration)
        return trained

    def index(method: Method) -> Index:
        """Many entries are equal, so that their keys decide their order, and one is blank."""
        images = _training(seed)[0]
        keys: list[Any] = [*NAMES, 10, 9, -3, 2**60, "blank", *range(100, 100 + len(images))]
        copies = [images[0]] * (len(NAMES) + 4)
        return Index(method, seed=seed).add([*copies, 0 * images[0], *images], keys)

    histograms = partial(index, ODD_DOGRSA)
    numbered = partial(model, ODD_MST, [10, 9, -3, 2**40, 0], no_contours=0)
    yield Sample("predict", "odd-mst", partial(model, ODD_MST, no_contours="none"))
    yield Sample("predict", "odd-mst-by-columns", numbered, (_by_columns,), FEW)
    yield Sample("predict", "siblings", partial(model, SIBLINGS), only=FEW[:1])
    yield Sample("predict", "crowded", partial(model, CROWDED), only=("colour",))
    yield Sample("predict", "odd-dogrsa", partial(model, ODD_DOGRSA, no_contours=""))
    relabelled = partial(model, ODD_DOGRSA, NAMES[4::-1], no_contours="")  # Of the same size.
    yield Sample("predict", "relabelled", relabelled)
    yield Sample("predict", "two-classes", partial(model, ODD_DOGRSA, [True, False] * 3))
    yield Sample(
        "predict", "many-classes", partial(model, ODD_DOGRSA), (_many_classes, _by_columns)
    )
    yield Sample("predict", "trimmed", partial(model, replace(ODD_DOGRSA, trim=True)))
    yield Sample("predict", "unknown", doubting_model)
    yield Sample("predict", "vlad", partial(model, ODD_VLAD))
    yield Sample("search", "odd-mst", partial(index, ODD_MST), only=FEW)
    yield Sample("search", "odd-dogrsa", histograms)
    yield Sample(
        "search",
        "odd-dogrsa-by-columns",
        histograms,
        (partial(_many_entries, 4111), _by_columns),
        FEW,
    )
    yield Sample("search", "many-entries", histograms, (partial(_many_entries, 66_071),), FEW)
    yield Sample("search", "cosine", partial(index, replace(ODD_DOGRSA, distance="cosine")))
    yield Sample("search", "signs", partial(index, replace(ODD_MST, distance="signs")), only=FEW)
    yield Sample(
        "predict", "format-1", partial(model, _small("mtp-mst")), (_format_1, _by_columns), FEW
    )
    yield Sample("predict", "mtp-mst", partial(model, _small("mtp-mst", longest=300)))
    for name in ("mtp-mst-literal", "dense-mst", "sift-fuzzy", "mst-sift-vlad", "dogrsa-polar"):
        yield Sample(
            "predict", name, partial(model, _small(name)), only=("small", "sliver", "framed")
        )
    for name in ("dogrsa", "dogrsa-joint", "dogrsa-polar", "sift-spm"):
        yield Sample("search", name, partial(index, _small(name)))


def _training(seed: int) -> tuple[list[Array], list[str]]:
    return clutter.scenes(2, seed, (41, 52))


def _small(name: str, longest: int = 53) -> Method:
    """With its vector's full length, but small images, few patches and few centres."""

    def with_less(part: Any, field: str, most: int) -> Any:
        return replace(part, **{field: most}) if hasattr(part, field) else part

    method = METHODS[name]
    channels = tuple(
        replace(
            channel,
            features=with_less(channel.features, "limit", 301),
            coder=with_less(channel.coder, "sample", 300),
        )
        for channel in method.channels
    )
    return replace(method, channels=channels, longest=longest)


def _by_columns(arrays: Arrays) -> Arrays:
    """Matrices in Fortran order, which a loader must obey."""
    return {name: np.asfortranarray(array) for name, array in arrays.items()}


def _format_1(arrays: Arrays) -> Arrays:
    """Without the fields that format 2 added."""
    added = {"any_angle", "calibration", "unknown", "trim", "draft", "all_sizes"}

    def older(fields: Values) -> Values:
        return {name: value for name, value in fields.items() if name not in added}

    header = json.loads(arrays["header"].tobytes(), object_hook=older) | {"format": 1}
    return arrays | {"header": _as_bytes(header)}


def _many_classes(arrays: Arrays) -> Arrays:
    """The trained classes come last, and then again, so that the first of a tie is the answer."""
    weak = np.resize(arrays["svm"], (1021, arrays["svm"].shape[1]))
    weak[:, -1] -= 100
    svm = np.vstack([weak, arrays["svm"], arrays["svm"]])
    return _with_header(arrays | {"svm": svm}, classes=list(range(len(svm))))


def _many_entries(count: int, arrays: Arrays) -> Arrays:
    """The best are equal, and far apart, and not in the order of their keys."""
    stored = arrays["vectors"]
    vectors = np.resize(stored[-3:], (count, stored.shape[1]))
    spaced = [*range(count - 1, 0, -(count // 13)), *range(9, 900, 97)]
    vectors[spaced] = np.resize(stored[[0, 0, -4]], (len(spaced), stored.shape[1]))
    keys = [f"img-{(count - row) * 7 % count}" for row in range(count)]
    stamps = np.resize(arrays["stamps"], (count, 2))
    return _with_header(arrays | {"vectors": vectors, "stamps": stamps}, keys=keys)


def _with_header(arrays: Arrays, **fields: Any) -> Arrays:
    header = json.loads(arrays["header"].tobytes()) | fields
    return arrays | {"header": _as_bytes(header)}


def _as_bytes(header: Values) -> Array:
    return np.frombuffer(json.dumps(header).encode(), np.uint8)
