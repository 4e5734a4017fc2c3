"""Coders: each learns some arrays from a sample of descriptors, and pools features with them."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from ..coding.fuzzy import FUZZINESS, fuzzy_cmeans, memberships
from ..coding.kmeans import count_distinct, kmeans
from ..coding.llc import NEIGHBOURS, REGULARISER, llc
from ..coding.nearest import nearest
from ..coding.spm import GRIDS, pyramid_histogram, spm
from ..coding.vlad import half_whitening, placed, spreads, vlad
from ..files.store import Arrays
from ..image import Array


class Features(NamedTuple):
    """``(n, dims)`` descriptors, with their ``(n,)`` positions in an image of some `shape`."""

    descriptors: Array
    row: Array
    col: Array
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Coder:
    """The base of all coders. By itself it passes on a signature, which is already one vector."""

    arrays: ClassVar[tuple[str, ...]] = ()
    """The names of what `learn` returns."""

    def length(self, dims: int) -> int:
        """The length of what `encode` returns, for descriptors of this length."""
        return dims

    def draw(self, features: Features, images: int, rng: "np.random.Generator") -> Array:
        """The part of the sample that comes from one of so many `images`."""
        return features.descriptors

    def learn(self, sample: Array, seed: int) -> Arrays:
        """The arrays that `encode` needs."""
        return {}

    def encode(self, features: Features, learned: Arrays) -> Array:
        """One vector for all of an image's features; zeros if there are none."""
        return features.descriptors[0]


@dataclass(frozen=True)
class Codebook(Coder):
    """The base of the coders that learn `words` centres by k-means, from `sample` descriptors."""

    words: int
    sample: int = field(default=100_000, kw_only=True)
    arrays: ClassVar[tuple[str, ...]] = ("centres",)

    def draw(self, features: Features, images: int, rng: "np.random.Generator") -> Array:
        order = rng.permutation(len(features.descriptors))
        return features.descriptors[order[: -(-self.sample // images)]]

    def learn(self, sample: Array, seed: int) -> Arrays:
        """Fewer centres if the sample has too few distinct points, and one if it is empty."""
        if not len(sample):
            return {"centres": np.zeros((1, sample.shape[1]), sample.dtype)}
        return {"centres": kmeans(sample, count_distinct(sample, self.words), seed=seed)}


@dataclass(frozen=True)
class Pyramid(Codebook):
    """The base of the coders that pool words over the cells of some `grids`."""

    grids: tuple[int, ...] = GRIDS

    def length(self, dims: int) -> int:
        return self.words * sum(grid**2 for grid in self.grids)


@dataclass(frozen=True)
class Llc(Pyramid):
    """LLC codes, max-pooled (Xu et al. §4.1)."""

    neighbours: int = NEIGHBOURS
    regulariser: float = REGULARISER

    def encode(self, features: Features, learned: Arrays) -> Array:
        points, row, col, shape = features
        words, weights = llc(
            points, learned["centres"], neighbours=self.neighbours, regulariser=self.regulariser
        )
        return spm(words, weights, row, col, shape, self.words, grids=self.grids)


@dataclass(frozen=True)
class Bag(Pyramid):
    """Counts of each descriptor's nearest word (clause BOW-1)."""

    def encode(self, features: Features, learned: Arrays) -> Array:
        points, row, col, shape = features
        words = nearest(points, learned["centres"])
        ones = np.ones(words.shape)
        return pyramid_histogram(words, ones, row, col, shape, self.words, grids=self.grids)


@dataclass(frozen=True)
class FuzzyBag(Pyramid):
    """Sums of each descriptor's membership of every word, by fuzzy c-means (clause BOW-1)."""

    fuzziness: float = FUZZINESS

    def learn(self, sample: Array, seed: int) -> Arrays:
        start = super().learn(sample, seed)["centres"]
        return {"centres": fuzzy_cmeans(sample, start, fuzziness=self.fuzziness)}

    def encode(self, features: Features, learned: Arrays) -> Array:
        points, row, col, shape = features
        shares = memberships(points, learned["centres"], fuzziness=self.fuzziness)
        words = np.arange(shares.shape[1])[None]
        return pyramid_histogram(words, shares, row, col, shape, self.words, grids=self.grids)


@dataclass(frozen=True)
class Vlad(Codebook):
    """Residuals of descriptors that are reduced to `dims` and placed (VLAD-1 to VLAD-3)."""

    dims: int = 64
    place: float = 1.4
    """The image's side, in the units of a reduced descriptor's length."""
    arrays = ("mean", "axes", "centres", "spreads")

    def length(self, dims: int) -> int:
        return 2 * self.words * (self.dims + 2)

    def draw(self, features: Features, images: int, rng: "np.random.Generator") -> Array:
        points = np.hstack([features.descriptors, self._places(features)])
        return super().draw(features._replace(descriptors=points), images, rng)

    def learn(self, sample: Array, seed: int) -> Arrays:
        sample = sample if len(sample) else np.zeros((1, sample.shape[1]), sample.dtype)
        descriptors, places = sample[:, :-2], sample[:, -2:]
        mean, axes = half_whitening(descriptors, self.dims)
        points = placed(descriptors, places, mean, axes)
        centres = super().learn(points, seed)["centres"]
        return {"mean": mean, "axes": axes, "centres": centres, "spreads": spreads(points, centres)}

    def encode(self, features: Features, learned: Arrays) -> Array:
        mean, axes, centres, deviations = (learned[name] for name in self.arrays)
        points = placed(features.descriptors, self._places(features), mean, axes)
        vector = vlad(points, centres, deviations)
        return np.pad(vector, (0, self.length(0) - len(vector)))  # For a smaller codebook.

    def _places(self, features: Features) -> Array:
        middles = np.column_stack([features.row, features.col]) + 0.5
        return (self.place * (middles / features.shape - 0.5)).astype(np.float32)
