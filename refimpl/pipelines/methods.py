"""The table of methods. Any of them can be trained on, indexed or evaluated."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from ..image import Array
from ..matching.distances import DISTANCES
from .coders import Bag, Coder, Features, FuzzyBag, Llc, SoftVlad
from .extractors import (
    CoarseSift,
    DenseMst,
    DenseSift,
    Dogrsa,
    DogrsaJoint,
    DogrsaPolar,
    Extractor,
    Kas,
    MtpMst,
    ShapeContext,
)
from .parameters import Amount, Parameters, Pixels, Positive, Within, from_json, to_json
from .runner import Framing


@dataclass(frozen=True)
class Channel(Parameters):
    """One kind of feature, how it is coded, and its weight in the image's vector."""

    features: Extractor
    coder: Coder
    weight: Amount = 1
    part: Annotated[int, Within(0, 10_000)] = 0
    """Which of the extractor's sets of features, such as bright or dark patches."""


@dataclass(frozen=True)
class Method(Parameters):
    """Everything that decides an image's vector, and how vectors are compared."""

    name: str
    distance: str
    """A name in `DISTANCES`, such as ``"intersection"`` for histograms, or ``"cosine"``."""
    channels: tuple[Channel, ...]
    longest: Pixels = 300
    """Images are shrunk until no side is longer."""
    cost: Positive = 5
    """The SVM's ``C``."""
    trim: bool = False
    """Cut an object on a plain background out of its frame, before shrinking."""
    draft: bool = False
    """Let the decoder do most of the shrinking of a large JPEG."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.distance not in DISTANCES:
            raise ValueError(f"no distance {self.distance!r}: choose from {', '.join(DISTANCES)}")
        parts = [(channel.features, channel.coder) for channel in self.channels]
        if self.distance == "polar" and parts != [(DogrsaPolar(), Coder())]:
            raise ValueError("the distance 'polar' needs one channel, of DogrsaPolar() and Coder()")

    @property
    def framing(self) -> Framing:
        """How a picture is read, trimmed and shrunk."""
        return Framing(self.longest, self.trim, self.draft)

    @property
    def learns(self) -> bool:
        """Whether it needs a codebook."""
        return any(channel.coder.arrays for channel in self.channels)

    @cached_property
    def descriptor_lengths(self) -> list[int]:
        """The length of each channel's descriptors, which even a blank image shows."""
        blank = np.zeros((1, 1), np.uint8)
        return [features.descriptors.shape[1] for features in self.extract(blank)]

    @property
    def length(self) -> int:
        """The number of values in an image's vector."""
        pairs = zip(self.channels, self.descriptor_lengths, strict=True)
        return sum(channel.coder.length(dims) for channel, dims in pairs)

    def extract(self, image: Array) -> list[Features]:
        """Each channel's features, running every extractor once."""
        image = self.framing.apply(image)
        extractors = {channel.features for channel in self.channels}
        found = {extractor: extractor(image) for extractor in extractors}
        for channel in self.channels:
            if channel.part >= len(found[channel.features]):
                raise ValueError(f"{type(channel.features).__name__} has no part {channel.part}")
        return [found[channel.features][channel.part] for channel in self.channels]

    def to_json(self) -> Any:
        """Every field, as plain values."""
        return to_json(self)

    @staticmethod
    def from_json(value: Any) -> "Method":
        """The inverse of `to_json`."""
        method = from_json(value)
        if not isinstance(method, Method):
            raise ValueError(f"expected a method, not {method!r}")
        return method


def channels(features: Extractor, *coders: Coder, weight: float = 1) -> tuple[Channel, ...]:
    """A channel for each of an extractor's sets of features, which together weigh `weight`."""
    share = weight / len(coders) ** 0.5
    return tuple(Channel(features, coder, share, part) for part, coder in enumerate(coders))


def _published(name: str, distance: str, parts: tuple[Channel, ...]) -> Method:
    """A method of one of the papers, which describes the whole frame."""
    return Method(name, distance, parts, draft=True)


# Xu et al., Tables 1 and 2.
_LLC = Llc(2048)
_LITERAL_MTP_MST = channels(MtpMst(), _LLC, _LLC)
# `mtp-mst` departs from the paper in three ways, which docs/results.md measures one by one:
# - Its edges are not thinned. That doubles every torque, and so halves the threshold in effect.
# - It keeps at most 15,000 patches, by a draw that favours the small ones.
# - Its descriptors are not aligned.
_MTP_MST = channels(MtpMst(thin=False, limit=15_000, align=False), _LLC, _LLC)
_DENSE_MST = DenseMst(sides=(5, 7, 9, 11, 15, 19, 23))
_THREE_SIFTS = DenseSift(sizes=(16, 24, 32), step=6)
_KAS_CODERS = [replace(_LLC, words=words) for words in (64, 1024, 1024, 1024)]
_XU_ET_AL = (
    _published("mtp-mst", "cosine", _MTP_MST),
    _published("mtp-mst-literal", "cosine", _LITERAL_MTP_MST),
    _published("dense-mst", "cosine", channels(_DENSE_MST, _LLC, _LLC)),
    _published("sift-llc", "cosine", channels(_THREE_SIFTS, _LLC)),
    _published("mtp-mst+sift", "cosine", _MTP_MST + channels(_THREE_SIFTS, _LLC, weight=2)),
    _published("shape-context", "cosine", channels(ShapeContext(), _LLC)),
    _published("kas", "cosine", channels(Kas(), *_KAS_CODERS)),
)

# VanithaSivagami and Muneeswaran, Table 1.
_ONE_SIFT = DenseSift(sizes=(16,), step=8)
_DOGRSA_PAPER = (
    _published("dogrsa", "intersection", channels(Dogrsa(), Coder())),
    _published("sift-bow", "intersection", channels(_ONE_SIFT, Bag(75, grids=(1,)))),
    _published("sift-fuzzy", "intersection", channels(_ONE_SIFT, FuzzyBag(75, grids=(1,)))),
    _published("sift-spm", "intersection", channels(_ONE_SIFT, Bag(75))),
)


def _ours(name: str, distance: str, parts: tuple[Channel, ...], longest: int = 300) -> Method:
    """A method of our own, which trims a picture to its object."""
    return Method(name, distance, parts, longest, trim=True, draft=True)


_LONG_VLAD = SoftVlad(256, dims=62, sample=50_000)
_SHORT_VLAD = SoftVlad(48, dims=30, sample=25_000)
_SOFT_MST = DenseMst(sides=(5, 9), step=3, c=0.05, soft=192, longest=100)
_MST_VLAD = channels(_SOFT_MST, _SHORT_VLAD, _SHORT_VLAD, weight=0.25)
_SIFT_VLAD = channels(CoarseSift(), _LONG_VLAD, _LONG_VLAD)
_OURS = (
    _ours("mst-sift-vlad", "signs", _MST_VLAD + _SIFT_VLAD),
    _ours("curvature-vlad", "signs", channels(CoarseSift(("curvature",), step=3), _LONG_VLAD)),
    _ours("dogrsa-joint", "intersection", channels(DogrsaJoint(), Coder())),
    _ours("dogrsa-polar", "polar", channels(DogrsaPolar(), Coder()), longest=96),
)

METHODS = {method.name: method for method in (*_XU_ET_AL, *_DOGRSA_PAPER, *_OURS)}


def method_named(method: str | Method) -> Method:
    """Look a name up in `METHODS`; a `Method` passes through."""
    if isinstance(method, Method):
        return method
    if method not in METHODS:
        raise ValueError(f"no method {method!r}: choose from {', '.join(METHODS)}")
    return METHODS[method]
