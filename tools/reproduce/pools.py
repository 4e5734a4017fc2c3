"""The images of each data set that are used, and how they are split."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from refimpl.files.folders import find_classes
from refimpl.image import Array

MOST_TESTED = 20  # Items of each class in one split's test set.


@dataclass(frozen=True, eq=False)
class Pool:
    """Labelled images, and the splits that every method is scored on.

    An *item* is what a split keeps whole: one photograph, or all the views of one object. Each
    class's items are numbered in a random order. Codebooks are learned from the first few, which
    are never tested on, so one encoding serves every split.
    """

    name: str
    images: list[Any]
    label: Array
    item: Array
    codebook_items: int

    @classmethod
    def of(cls, name: str, classes: Sequence[Sequence[Sequence[Any]]], codebook: int) -> "Pool":
        """From the images of each item of each class."""
        rng = np.random.default_rng(0)
        rows = [
            (number, label, image)
            for label, items in enumerate(classes)
            for number, chosen in enumerate(rng.permutation(len(items)))
            for image in items[chosen]
        ]
        item, label, images = zip(*sorted(rows, key=lambda row: row[:2]), strict=True)
        return cls(name, list(images), np.array(label), np.array(item), codebook)

    @property
    def codebook_images(self) -> list[Any]:
        return self.first(self.codebook_items).images

    def first(self, items: int) -> "Pool":
        """At most so many items of each class."""
        return self.where(f"{self.name}[:{items}]", self.item < items)

    def where(self, name: str, mask: Array) -> "Pool":
        """Some of the images, with their classes numbered afresh."""
        images = [self.images[i] for i in np.flatnonzero(mask)]
        label = np.unique(self.label[mask], return_inverse=True)[1]
        return Pool(name, images, label, self.item[mask], self.codebook_items)

    def splits(self, size: int, count: int) -> Iterator[tuple[Array, Array]]:
        """Masks of the training images, `size` items a class, and of the test images."""
        for seed in range(count):
            rng = np.random.default_rng([size, seed])
            train, test = np.zeros((2, len(self.images)), bool)
            for label in np.unique(self.label):
                inside = self.label == label
                items = np.unique(self.item[inside])
                testable = rng.permutation(items[self.codebook_items :])
                tested = testable[: min(MOST_TESTED, len(items) - size)]
                trained = rng.permutation(np.setdiff1d(items, tested))[:size]
                train |= inside & np.isin(self.item, trained)
                test |= inside & np.isin(self.item, tested)
            yield train, test


def classes_in(folder: Path) -> Mapping[str, Sequence[Any]]:
    """The image files of each class. One that cannot be listed stops the run."""

    def stop(reason: Exception) -> None:
        raise reason

    return find_classes(folder, stop)


@cache
def caltech(data: Path) -> Pool:
    """Up to 35 photographs of each of Caltech-101's 102 classes."""
    classes = classes_in(data / "caltech101").values()
    return Pool.of("caltech", [[[path] for path in paths] for paths in classes], 5).first(35)


def eth80(data: Path) -> Pool:
    """Six of the 41 views of each of ETH-80's 80 objects."""

    def views_by_object(paths: Sequence[Any]) -> list[list[Any]]:
        objects = groupby(sorted(paths), lambda path: Path(path).name.partition("-")[0])
        return [list(views)[::8] for _, views in objects]

    return Pool.of("eth80", [*map(views_by_object, classes_in(data / "eth80").values())], 2)
