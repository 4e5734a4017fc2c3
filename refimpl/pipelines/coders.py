"""Coders: each learns some arrays from a sample of descriptors, and pools features with them."""

import math
from dataclasses import dataclass, field
from operator import contains
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from ..coding.fuzzy import FUZZINESS, fuzzy_cmeans, memberships
from ..coding.kmeans import kmeans
from ..coding.llc import NEIGHBOURS, REGULARISER, llc_weights
from ..coding.nearest import nearest
from ..coding.spm import GRIDS, pyramid_histogram, spm
from ..coding.vlad import (
    LEAST_SPREAD,
    centrality,
    half_whitening,
    placed,
    residual_sums,
    soft_shares,
    soft_vlad,
    spreads,
)
from ..files.store import Arrays
from ..image import Array
from ..kernels.grouping import count_distinct
from .parameters import Amount, Count, Few, Parameters, Positive, Within

LARGEST_LEARNED = 1e9  # No sound codebook comes near this, and its square is still finite.


class Features(NamedTuple):
    """``(n, dims)`` descriptors, with their ``(n,)`` positions in an image of some `shape`."""

    descriptors: Array
    row: Array
    col: Array
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Coder(Parameters):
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

    def check(self, learned: Arrays, dims: int) -> None:
        """Refuse arrays that `learn` cannot have made from descriptors of this length."""

    @property
    def nearest_words(self) -> int:
        """How many of its nearest words each feature is given to."""
        return 0

    def points(self, features: Features, learned: Arrays) -> Array:
        """The features in the form that is compared with the words."""
        return features.descriptors

    def encode(self, features: Features, learned: Arrays, words: Array | None = None) -> Array:
        """One vector for all of an image's features; zeros if there are none.

        `words`, if given, take the place of the search for each feature's nearest words.
        """
        points = self.points(features, learned)
        if words is None and self.nearest_words:
            centres = learned["centres"]
            words = nearest(points, centres, min(self.nearest_words, len(centres)))
        return self.pool(features._replace(descriptors=points), learned, words)

    def pool(self, features: Features, learned: Arrays, words: Any) -> Array:
        """The last step of `encode`, on features whose descriptors are `points`."""
        if len(features.descriptors) != 1:
            raise ValueError("Coder() passes on one signature: use a coder with words, such as Llc")
        return features.descriptors[0]


@dataclass(frozen=True)
class Codebook(Coder):
    """The base of the coders that learn `words` centres by k-means, from `sample` descriptors."""

    words: Count
    sample: Count = field(default=100_000, kw_only=True)
    arrays: ClassVar[tuple[str, ...]] = ("centres",)

    def draw(self, features: Features, images: int, rng: "np.random.Generator") -> Array:
        share = math.ceil(self.sample / images)
        return features.descriptors[rng.permutation(len(features.descriptors))[:share]]

    def learn(self, sample: Array, seed: int) -> Arrays:
        """Fewer centres if the sample has too few distinct points, and one if it is empty."""
        sample = _or_zeros(sample)
        return {"centres": kmeans(sample, count_distinct(sample, self.words), seed=seed)}

    def check(self, learned: Arrays, dims: int) -> None:
        _check_array(learned, "centres", range(1, self.words + 1), dims)


@dataclass(frozen=True)
class Pyramid(Codebook):
    """The base of the coders that pool words over the cells of some `grids`."""

    grids: tuple[Few, ...] = GRIDS

    def length(self, dims: int) -> int:
        return self.words * sum(grid**2 for grid in self.grids)


@dataclass(frozen=True)
class Llc(Pyramid):
    """LLC codes, max-pooled (Xu et al. §4.1)."""

    neighbours: Few = NEIGHBOURS
    regulariser: Positive = REGULARISER

    @property
    def nearest_words(self) -> int:
        return self.neighbours

    def pool(self, features: Features, learned: Arrays, words: Array) -> Array:
        points, row, col, shape = features
        weights = llc_weights(points, learned["centres"], words, regulariser=self.regulariser)
        return spm(words, weights, row, col, shape, self.words, grids=self.grids)


@dataclass(frozen=True)
class Bag(Pyramid):
    """Counts of each descriptor's nearest word (clause BOW-1)."""

    @property
    def nearest_words(self) -> int:
        return 1

    def pool(self, features: Features, learned: Arrays, words: Array) -> Array:
        _, row, col, shape = features
        ones = np.ones(words.shape)
        return pyramid_histogram(words, ones, row, col, shape, self.words, grids=self.grids)


@dataclass(frozen=True)
class FuzzyBag(Pyramid):
    """Sums of each descriptor's membership of every word, by fuzzy c-means (clause BOW-1)."""

    fuzziness: Annotated[float, Within(1.000001, 10**9)] = FUZZINESS

    def learn(self, sample: Array, seed: int) -> Arrays:
        start = super().learn(sample, seed)["centres"]
        return {"centres": fuzzy_cmeans(sample, start, fuzziness=self.fuzziness)}

    def pool(self, features: Features, learned: Arrays, words: Any) -> Array:
        points, row, col, shape = features
        shares = memberships(points, learned["centres"], fuzziness=self.fuzziness)
        every_word = np.arange(shares.shape[1])[None]
        return pyramid_histogram(every_word, shares, row, col, shape, self.words, grids=self.grids)


@dataclass(frozen=True)
class Vlad(Codebook):
    """Residuals of descriptors that are reduced to `dims` and placed (VLAD-1 to VLAD-3)."""

    dims: Few = 64
    place: Amount = 1.4
    """The image's side, in the units of a reduced descriptor's length."""
    arrays = ("mean", "axes", "centres", "spreads")

    def length(self, dims: int) -> int:
        return 2 * self.words * (self.dims + 2)

    def draw(self, features: Features, images: int, rng: "np.random.Generator") -> Array:
        """Each row is a descriptor, then the two values of its place."""
        with_places = np.hstack([features.descriptors, self._places(features)])
        return super().draw(features._replace(descriptors=with_places), images, rng)

    def learn(self, sample: Array, seed: int) -> Arrays:
        sample = _or_zeros(sample)
        descriptors, places = sample[:, :-2], sample[:, -2:]
        mean, axes = half_whitening(descriptors, self.dims)
        points = placed(descriptors, places, mean, axes)
        centres = super().learn(points, seed)["centres"]
        return {"mean": mean, "axes": axes, "centres": centres, "spreads": spreads(points, centres)}

    def check(self, learned: Arrays, dims: int) -> None:
        _check_array(learned, "mean", dims)
        _check_array(learned, "axes", dims, range(1, self.dims + 1))
        super().check(learned, learned["axes"].shape[1] + 2)
        _check_array(learned, "spreads", *learned["centres"].shape)
        if learned["spreads"].min() < np.float32(LEAST_SPREAD) / 2:
            raise ValueError(f"spreads must be at least {LEAST_SPREAD}")

    @property
    def nearest_words(self) -> int:
        return 1

    def points(self, features: Features, learned: Arrays) -> Array:
        places = self._places(features)
        return placed(features.descriptors, places, learned["mean"], learned["axes"])

    def pool(self, features: Features, learned: Arrays, words: Array) -> Array:
        centres, deviations = learned["centres"], learned["spreads"]
        vector = residual_sums(features.descriptors, words[:, 0], centres, deviations)
        return self._padded(vector)

    def _padded(self, vector: Array) -> Array:
        """A smaller codebook than was asked for gives a vector of the same length."""
        return np.pad(vector, (0, self.length(self.dims) - len(vector)))

    def _places(self, features: Features) -> Array:
        return (self.place * _from_middle(features)).astype(np.float32)


@dataclass(frozen=True)
class SoftVlad(Vlad):
    """`Vlad` that shares each point between words, and favours the middle (VLAD-4 to VLAD-7)."""

    sharpness: Amount = 35
    """The greater it is, the more of a point goes to its nearest word."""
    focus: Annotated[float, Within(0.1, 10**9)] = 0.25
    """How far from the middle, as a share of the image's side, a point keeps most of its weight."""

    @property
    def nearest_words(self) -> int:
        return 0

    def pool(self, features: Features, learned: Arrays, words: Any) -> Array:
        points, centres = features.descriptors, learned["centres"]
        weights = centrality(_from_middle(features), self.focus).astype(points.dtype)
        shares = soft_shares(points, centres, self.sharpness)
        return self._padded(soft_vlad(points, weights, shares, centres, learned["spreads"]))


def _or_zeros(sample: Array) -> Array:
    """The sample or, if it is empty, one row of zeros to learn from."""
    return sample if len(sample) else np.zeros((1, sample.shape[1]), sample.dtype)


def _from_middle(features: Features) -> Array:
    """``(n, 2)`` places, from −½ to ½ along each side of the image."""
    return (np.column_stack([features.row, features.col]) + 0.5) / features.shape - 0.5


def _check_array(learned: Arrays, name: str, *sides: int | range) -> None:
    """Refuse an array unless it holds moderate floats, and each side is, or is within, its own."""
    array = learned[name]
    allowed = [side if isinstance(side, range) else [side] for side in sides]
    if array.ndim != len(sides) or not all(map(contains, allowed, array.shape)):
        raise ValueError(f"{name} has shape {array.shape}, which does not fit its coder")
    if array.dtype not in (np.float32, np.float64):
        raise ValueError(f"{name} holds {array.dtype}, not float32")
    if not abs(array).max() <= LARGEST_LEARNED:
        raise ValueError(f"{name} holds NaN or values too large to be sound")
