"""Splitting labelled images at random into those to learn from and those to test on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..image import Array
from ..matching.folds import folds_by_group, members_of_each
from .labels import numbered, one_each
from .runner import Source, as_sources

Classes = Mapping[str, Sequence[Source]]
"""Each class's images, by its name."""
Groups = Mapping[str, Sequence[Any]]
"""For each class, a label for each image, shared by the images that must not be split up."""


@dataclass(frozen=True)
class Pool:
    """The images of all classes in one list, with the number of each one's class and group."""

    names: list[str]
    sources: list[Source]
    labels: Array
    groups: Array | None

    @classmethod
    def of(cls, classes: Classes, groups: Groups | None, *, least: int) -> Self:
        """Pool two or more classes, each of which must have at `least` so many images."""
        if len(classes) < 2:
            raise ValueError(f"evaluation needs two or more classes, and has {len(classes)}")
        images = {name: as_sources(each) for name, each in classes.items()}
        counts = {name: len(each) for name, each in images.items()}
        for name, count in counts.items():
            if count < least:
                raise ValueError(
                    f"class '{name}' has {count} images, and needs {least} to leave one to test: "
                    "add images, or train on fewer"
                )
        sources = [source for each in images.values() for source in each]
        labels = np.repeat(np.arange(len(counts)), list(counts.values()))
        numbers = None if groups is None else _group_numbers(groups, counts)
        return cls(list(classes), sources, labels, numbers)

    def pick(self, positions: Array) -> list[Source]:
        """The images at these positions."""
        return [self.sources[position] for position in positions]

    def first_half(self, rng: "np.random.Generator") -> Array:
        """The mask of a random half of each class's images, or of its groups; rounded up."""
        if self.groups is None:
            return 2 * _shuffled_ranks(self.labels, rng) < np.bincount(self.labels)[self.labels]
        shuffled = rng.permutation(self.groups.max() + 1)[self.groups]
        first = folds_by_group(shuffled, self.labels, 2) == 0
        for name, members in zip(self.names, members_of_each(self.labels), strict=True):
            if first[members].all() or not first[members].any():
                raise ValueError(f"class '{name}' has too few groups to put one on each side")
        return first

    def ranks(self, train: int, rng: "np.random.Generator") -> Array:
        """Each image's place in a shuffle of its class, whose first `train` are for training.

        With groups, those come from one half of the groups and all later ones from the other.
        The rest of the first half has no place, and a rank of infinity.
        """
        if self.groups is None:
            return _shuffled_ranks(self.labels, rng)
        first = self.first_half(rng)
        for name, count in zip(self.names, np.bincount(self.labels[first]), strict=True):
            if count < train:
                raise ValueError(
                    f"half of the groups of class '{name}' hold {count} images, and {train} are "
                    "needed: add images, or train on fewer"
                )
        within_half = _shuffled_ranks(2 * self.labels + first, rng)
        for_training = np.where(within_half < train, within_half, np.inf)
        return np.where(first, for_training, train + within_half)


def _shuffled_ranks(labels: Array, rng: "np.random.Generator") -> Array:
    """Each item's place in a shuffle of those with its label."""
    ranks = np.zeros(len(labels), int)
    for members in members_of_each(labels):
        ranks[members] = rng.permutation(len(members))
    return ranks


def _group_numbers(groups: Groups, counts: Mapping[str, int]) -> Array:
    if not isinstance(groups, Mapping) or not counts.keys() <= groups.keys():
        raise ValueError("groups must map each class's name to a list, with a group for each image")
    labels = [each for name in counts for each in one_each(groups[name], counts[name], "group")]
    return numbered(labels, len(labels), "group")[1]
