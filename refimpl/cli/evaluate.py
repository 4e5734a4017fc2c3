"""The command that measures a method on a folder of classes."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

from ..files.folders import find_classes
from ..image import Array
from ..pipelines.evaluation import evaluate_bullseye, evaluate_recognition, evaluate_retrieval
from ..pipelines.runner import Runner
from ..pipelines.splits import Classes, Groups
from .groups import groups_by_name
from .output import emit
from .workers import Skipped, running

DEFAULT_METHODS = {"recognize": "mtp-mst", "retrieve": "dogrsa"}


def evaluate(arguments: Namespace) -> int:
    _settle_options(arguments)
    if arguments.picture:
        from . import pictures

        pictures.check(arguments.picture)
    skipped = Skipped()
    classes = _chosen_classes(arguments, skipped)
    groups = arguments.groups and groups_by_name(arguments.folder, classes, arguments.groups)
    with running(arguments, skipped) as runner:
        if arguments.bullseye:
            _bullseye(arguments, classes, runner)
        elif arguments.task == "retrieve":
            confusion = _retrieve(arguments, classes, groups, runner)
        else:
            confusion = _recognize(arguments, classes, groups, runner)
    if arguments.picture:
        pictures.save(pictures.confusion(confusion, list(classes)), arguments.picture)
    return skipped.status


def _settle_options(arguments: Namespace) -> None:
    """Fill in the defaults that depend on other options, and refuse options that conflict."""
    arguments.task = arguments.task or ("retrieve" if arguments.bullseye else "recognize")
    arguments.method = arguments.method or DEFAULT_METHODS[arguments.task]
    if arguments.train and arguments.task == "retrieve":
        raise ValueError("--train is for --task recognize: retrieval stores half of each class")
    if arguments.bullseye and arguments.task == "recognize":
        raise ValueError("--bullseye is for --task retrieve")
    if arguments.bullseye and (arguments.groups or arguments.splits > 1 or arguments.picture):
        raise ValueError(
            "--bullseye seeks every image among all the images, so it takes no --groups, --splits "
            "or --picture"
        )


def _chosen_classes(arguments: Namespace, skipped: Skipped) -> dict[str, list[str]]:
    found = find_classes(arguments.folder, skipped)
    # An accent may be typed as one character and stored as two, or the other way round.
    composed = {normalize("NFC", name): name for name in found}
    names = [composed.get(normalize("NFC", name), name) for name in arguments.classes or ()]
    for name in names:
        if name not in found:
            raise ValueError(f"{arguments.folder} has no class '{name}'")
    return {name: found[name][: arguments.per_class] for name in sorted(names or found)}


def _recognize(
    arguments: Namespace, classes: Classes, groups: Groups | None, runner: Runner
) -> Array:
    """Print a line for each training size, and return the largest's confusion matrix."""
    method, sizes = arguments.method, sorted(set(arguments.train or [15]))
    splits = [
        evaluate_recognition(
            classes,
            method,
            train=sizes,
            seed=seed,
            any_angle=arguments.any_angle,
            groups=groups,
            runner=runner,
        )
        for seed in range(arguments.seed, arguments.seed + arguments.splits)
    ]
    for position, size in enumerate(sizes):
        record, text = _summary([split[position].accuracy for split in splits])
        record = {"method": method, "train": size, **record}
        emit(arguments.json, record, f"{method}, {size} training images a class: {text}")
    return np.sum([split[-1].confusion for split in splits], axis=0)


def _retrieve(
    arguments: Namespace, classes: Classes, groups: Groups | None, runner: Runner
) -> Array:
    """Print the means over the splits, and return their confusion matrix."""
    splits = evaluate_retrieval(
        classes,
        arguments.method,
        splits=arguments.splits,
        seed=arguments.seed,
        any_angle=arguments.any_angle,
        groups=groups,
        runner=runner,
    )
    record, text = _summary([split.accuracy for split in splits])
    at_ten = np.mean([split.precision_at_10 for split in splits])
    average = np.mean([split.mean_average_precision for split in splits])
    record |= {"precision_at_10": at_ten, "mean_average_precision": average}
    emit(
        arguments.json,
        {"method": arguments.method, **record},
        f"{arguments.method}: first match {text}, precision at 10 {at_ten:.2f}%, "
        f"mean average precision {average:.2f}%",
    )
    return np.sum([split.confusion for split in splits], axis=0)


def _bullseye(arguments: Namespace, classes: Classes, runner: Runner) -> None:
    method = arguments.method
    score = evaluate_bullseye(
        classes, method, seed=arguments.seed, any_angle=arguments.any_angle, runner=runner
    )
    record = {"method": method, "bullseye": score}
    emit(arguments.json, record, f"{method}: bull's-eye score {score:.2f}%")


def _summary(accuracies: Sequence[float]) -> tuple[dict[str, Any], str]:
    """The splits' accuracies, as JSON fields and as text."""
    mean, count = np.mean(accuracies), len(accuracies)
    spread = f" ± {np.std(accuracies, ddof=1):.2f} over {count} splits" if count > 1 else ""
    return {"accuracy": mean, "splits": accuracies}, f"{mean:.2f}%{spread}"
