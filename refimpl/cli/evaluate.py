"""The command that measures a method on a folder of classes."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from ..files.folders import find_classes
from ..image import Array
from ..pipelines.evaluation import Classes, evaluate_recognition, evaluate_retrieval
from ..pipelines.runner import Runner
from .output import emit
from .workers import Skipped, running


def evaluate(arguments: Namespace) -> int:
    if arguments.train and arguments.task == "retrieve":
        raise ValueError("--train is for --task recognize: retrieval stores half of each class")
    if arguments.picture:
        from . import pictures

        pictures.check(arguments.picture)
    skipped = Skipped()
    found = find_classes(arguments.folder, skipped)
    names = sorted(set(arguments.classes or found))
    for name in names:
        if name not in found:
            raise ValueError(f"{arguments.folder} has no class '{name}'")
    classes = {name: found[name][: arguments.per_class] for name in names}
    with running(arguments, skipped) as runner:
        task = _retrieve if arguments.task == "retrieve" else _recognize
        confusion = task(arguments, classes, runner)
    if arguments.picture:
        pictures.save(pictures.confusion(confusion, names), arguments.picture)
    return skipped.status


def _recognize(arguments: Namespace, classes: Classes, runner: Runner) -> Array:
    method, sizes = arguments.method or "mtp-mst", sorted(set(arguments.train or [15]))
    splits = [
        evaluate_recognition(classes, method, train=sizes, seed=seed, runner=runner)
        for seed in range(arguments.seed, arguments.seed + arguments.splits)
    ]
    for size, results in zip(sizes, zip(*splits, strict=True), strict=True):
        record, text = _summary([result.accuracy for result in results])
        record = {"method": method, "train": size, **record}
        emit(arguments.json, record, f"{method}, {size} training images a class: {text}")
    return np.sum([result.confusion for result in results], axis=0)


def _retrieve(arguments: Namespace, classes: Classes, runner: Runner) -> Array:
    method = arguments.method or "dogrsa"
    results = evaluate_retrieval(
        classes, method, splits=arguments.splits, seed=arguments.seed, runner=runner
    )
    first, ten, average, confusions = zip(*results, strict=True)
    record, text = _summary(first)
    record |= {"precision_at_10": np.mean(ten), "mean_average_precision": np.mean(average)}
    emit(
        arguments.json,
        {"method": method, **record},
        f"{method}: first match {text}, precision at 10 {np.mean(ten):.2f}%, "
        f"mean average precision {np.mean(average):.2f}%",
    )
    return np.sum(confusions, axis=0)


def _summary(accuracies: Sequence[float]) -> tuple[dict[str, object], str]:
    mean, count = np.mean(accuracies), len(accuracies)
    spread = f" ± {np.std(accuracies, ddof=1):.2f} over {count} splits" if count > 1 else ""
    return {"accuracy": mean, "splits": accuracies}, f"{mean:.2f}%{spread}"
