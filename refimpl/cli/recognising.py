"""The commands that train a model, and that name images with it."""

import os
from argparse import Namespace
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..files.folders import find_classes, find_images
from ..files.images import UnreadableImage
from ..image import Array
from ..pipelines.recognizer import NO_PROBABILITIES, Recognizer
from ..pipelines.runner import NoContours
from .groups import groups_by_name
from .output import emit, say
from .workers import Skipped, running

UNREADABLE_SHARE = 1 / 4  # With more of its images unreadable, a model replaces no other.


class Answer(NamedTuple):
    label: Any
    probability: float | None


def train(arguments: Namespace) -> int:
    skipped, output = Skipped(), arguments.output
    classes = find_classes(arguments.folder, skipped)
    paths = list(chain(*classes.values()))
    labels = [name for name, images in classes.items() for _ in images]
    groups = None
    if arguments.groups:
        groups = chain(*groups_by_name(arguments.folder, classes, arguments.groups).values())
    model = Recognizer(
        arguments.method,
        seed=arguments.seed,
        unknown=arguments.unknown,
        any_angle=arguments.any_angle,
    )
    if skipped.status:
        _refuse_to_lose_a_class(output, classes)
    with running(arguments, skipped) as runner:
        if os.path.isfile(output) and os.path.getsize(output):
            runner = replace(runner, on_skip=_giving_up(skipped, len(paths), output))
        model.fit(paths, labels, groups=groups, runner=runner)
    model.save(output)
    say(f"wrote {output}: {arguments.method}, {len(classes)} classes")
    return skipped.status


def predict(arguments: Namespace) -> int:
    model, skipped = Recognizer.load(arguments.model), Skipped()
    if model.classifier_.calibration is None:
        say(f"{arguments.model}: {NO_PROBABILITIES}")
    paths = _images_named(arguments.images, skipped)
    with running(arguments, skipped) as runner:
        for path, result in zip(paths, model.stream(paths, runner=runner), strict=True):
            if not isinstance(result, ValueError):
                _print(arguments, model, path, _answers(model, result, arguments.top or 1))
                continue
            skipped(result)
            if isinstance(result, NoContours):
                _print(arguments, model, path, [Answer(None, None)])
    return skipped.status


def _refuse_to_lose_a_class(output: str, classes: Collection[str]) -> None:
    """Part of the folder cannot be listed: keep a model with a class that may lie in that part."""
    try:
        known = Recognizer.load(output).classes_.tolist() if os.path.isfile(output) else []
    except ValueError:
        return  # It is no model.
    if lost := [name for name in known if name not in classes]:
        raise ValueError(
            f"{output} is kept, as its class {lost[0]!r} is missing and part of the folder cannot "
            "be read: mend that, or write to another file"
        )


def _giving_up(skipped: Skipped, images: int, output: str) -> Callable[[ValueError], None]:
    """`skipped`, until so many images are unreadable that the model would be a poor one."""
    unreadable = set()

    def skip(reason: ValueError) -> None:
        skipped(reason)
        if isinstance(reason, UnreadableImage):
            unreadable.add(str(reason))
        if len(unreadable) > UNREADABLE_SHARE * images:
            raise ValueError(
                f"{output} is kept, as over {UNREADABLE_SHARE:.0%} of the {images} images cannot "
                "be read: mend or remove them, or write to another file"
            )

    return skip


def _images_named(names: Sequence[str], skipped: Skipped) -> list[str]:
    """The named files, and the images in the named folders."""
    paths = []
    for name in names:
        if not os.path.isdir(name):
            paths.append(name)
            continue
        listing = find_images(name)
        paths += listing.images
        for error in listing.closed.values():
            skipped(error)
    return paths


def _answers(model: Recognizer, scores: Array, count: int) -> list[Answer]:
    """The `count` best answers. The label for an unknown picture has no probability."""
    calibration = model.classifier_.calibration
    chances = calibration.probabilities(scores).tolist() if calibration else [None] * len(scores)
    best = np.argsort(-scores, stable=True)[:count]
    answers = [Answer(model.classes_.item(each), chances[each]) for each in best]
    if model.is_unknown(scores):
        answers.insert(0, Answer(model.unknown, None))
    return answers[:count]


def _print(arguments: Namespace, model: Recognizer, path: str, answers: list[Answer]) -> None:
    """One line: the path, then each answer's label and, if the model has them, its probability."""
    record = {"path": path, **answers[0]._asdict()}
    if arguments.top:
        record["others"] = [answer._asdict() for answer in answers[1:]]
    columns = [path]
    for label, probability in answers:
        columns.append("null" if label is None else label)
        if model.classifier_.calibration:
            columns.append("null" if probability is None else f"{probability:.3f}")
    emit(arguments.json, record, *columns)
