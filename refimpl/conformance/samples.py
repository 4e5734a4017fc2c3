"""Small models and indexes, trained during a run, to try `predict` and `search` on."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..files.store import Arrays
from ..image import Array, clutter
from ..matching.calibration import Calibration
from ..pipelines.index import Index
from ..pipelines.methods import METHODS, Method, method_named
from ..pipelines.recognizer import Recognizer
from . import Profile, Values
from .odd_methods import CROWDED, ODD_DOGRSA, ODD_MST, ODD_VLAD, SIBLINGS
from .port import Port
from .rewrites import by_columns, format_1, many_classes, many_entries
from .runner import Check
from .whole import CLAUSES, attempt_whole, pictures

Train = Callable[[], Recognizer | Index]
Rewrite = Callable[[Arrays], Arrays]

TOPS = (7, 3, 1000, 1, 5, 2, 1)  # How many matches to ask for, picture by picture.
# Strings that are easily sorted or decoded wrongly.
NAMES = ["b", "é", "a", "Z", "\U0001d538", "\uff21", 'a "b"', "10", "9"]


class Sample(NamedTuple):
    op: str
    name: str
    train: Train
    only: tuple[str, ...] = ()
    """The pictures to try, if not all of them."""
    rewrites: tuple[Rewrite, ...] = ()


def sample_checks(folder: Path, seed: int) -> Iterator[Check]:
    """A check for each sample, which trains it and tries it on several pictures."""

    def run(sample: Sample, port: Port, profile: Profile) -> None:
        path, trained = str(folder / f"{sample.op}-{sample.name}" / "stored.npz"), sample.train()
        os.makedirs(os.path.dirname(path), exist_ok=True)  # All have one name, as users' may.
        trained.save(path)
        if sample.rewrites:
            with np.load(path) as members:
                arrays: Values = dict(members)
            for rewrite in sample.rewrites:
                arrays = rewrite(arrays)
            np.savez(path, **arrays)
        # Most samples start and end with one picture, in case a port remembers its features.
        named = {"familiar": _training(seed)[0][0]}
        named |= pictures(method_named(trained.method).longest, seed)
        shown = [named[name] for name in sample.only or [*named, "familiar"]]
        for picture, top in zip(shown, TOPS, strict=False):
            given: Values = {"path": path, "picture": picture}
            given |= {"top": top} if sample.op == "search" else {}
            attempt_whole(sample.op, given, port, temporary_file=True)

    for sample in _samples(seed):
        id = f"{sample.op}/{sample.name}"
        yield Check(id, sample.op, CLAUSES[sample.op], "", partial(run, sample))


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

    def on_few(op: str, name: str, train: Train, *rewrites: Rewrite) -> Sample:
        """A sample that is slow, or is about its file, and so gets two pictures."""
        return Sample(op, name, train, ("familiar", "small"), rewrites)

    numbered = partial(model, ODD_MST, [10, 9, -3, 2**40, 0], no_contours=0)
    yield Sample("predict", "odd-mst", partial(model, ODD_MST, no_contours="none"))
    yield on_few("predict", "odd-mst-by-columns", numbered, by_columns)
    yield Sample("predict", "siblings", partial(model, SIBLINGS), ("familiar",))
    yield Sample("predict", "crowded", partial(model, CROWDED), ("colour",))
    yield Sample("predict", "vlad", partial(model, ODD_VLAD))

    quick = partial(model, ODD_DOGRSA, no_contours="")
    yield Sample("predict", "odd-dogrsa", quick)
    yield Sample("predict", "relabelled", partial(quick, NAMES[4::-1]))  # A file of equal size.
    yield Sample("predict", "two-classes", partial(model, ODD_DOGRSA, [True, False] * 3))
    yield Sample("predict", "many-classes", quick, rewrites=(many_classes, by_columns))
    yield Sample("predict", "trimmed", partial(model, replace(ODD_DOGRSA, trim=True)))
    yield Sample("predict", "unknown", doubting_model)

    yield on_few("predict", "format-1", partial(model, _small("mtp-mst")), format_1, by_columns)
    yield Sample("predict", "mtp-mst", partial(model, _small("mtp-mst", longest=300)))
    for name in ("mtp-mst-literal", "dense-mst", "sift-fuzzy", "mst-sift-vlad", "dogrsa-polar"):
        yield Sample("predict", name, partial(model, _small(name)), ("small", "sliver", "framed"))

    histograms = partial(index, ODD_DOGRSA)
    thousands, tens_of_thousands = partial(many_entries, 4111), partial(many_entries, 66_071)
    yield on_few("search", "odd-mst", partial(index, ODD_MST))
    yield Sample("search", "odd-dogrsa", histograms)
    yield on_few("search", "odd-dogrsa-by-columns", histograms, thousands, by_columns)
    yield on_few("search", "many-entries", histograms, tens_of_thousands)
    yield Sample("search", "cosine", partial(index, replace(ODD_DOGRSA, distance="cosine")))
    yield on_few("search", "signs", partial(index, replace(ODD_MST, distance="signs")))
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
