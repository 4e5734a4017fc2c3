"""The table of methods. Any of them can be trained on, indexed or evaluated."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from ..image import Array
from ..image.grey import shrink
from ..matching.distances import DISTANCES
from . import coders, extractors
from .coders import Bag, Coder, Features, FuzzyBag, Llc, Vlad
from .extractors import (
    DenseMst,
    DenseSift,
    Dogrsa,
    DogrsaJoint,
    Extractor,
    Kas,
    MtpMst,
    ShapeContext,
)


@dataclass(frozen=True)
class Channel:
    """One kind of feature, how it is coded, and its weight in the image's vector."""

    features: Extractor
    coder: Coder
    weight: float = 1
    part: int = 0
    """Which of the extractor's sets of features, such as bright or dark patches."""


@dataclass(frozen=True)
class Method:
    """Everything that decides an image's vector, and how vectors are compared."""

    name: str
    distance: str
    """``"intersection"`` for histograms, or ``"cosine"``."""
    channels: tuple[Channel, ...]
    longest: int = 300
    """Images are shrunk until no side is longer."""
    cost: float = 5
    """The SVM's ``C``."""

    def __post_init__(self) -> None:
        if self.distance not in DISTANCES:
            raise ValueError(f"no distance {self.distance!r}: choose from {', '.join(DISTANCES)}")

    @property
    def learns(self) -> bool:
        """Whether it needs a codebook."""
        return any(channel.coder.arrays for channel in self.channels)

    @property
    def length(self) -> int:
        """The number of values in an image's vector."""
        pairs = zip(self.channels, self.extract(np.zeros((1, 1), np.uint8)), strict=True)
        return sum(channel.coder.length(found.descriptors.shape[1]) for channel, found in pairs)

    def extract(self, image: Array) -> list[Features]:
        """Each channel's features, running every extractor once."""
        image = shrink(image, self.longest)
        found = {each: each(image) for each in {channel.features for channel in self.channels}}
        return [found[channel.features][channel.part] for channel in self.channels]

    def to_json(self) -> Any:
        """Every field, as plain values."""
        return _to_json(self)

    @staticmethod
    def from_json(value: Any) -> "Method":
        """The inverse of `to_json`."""
        return _from_json(value)


def channels(features: Extractor, *coders: Coder, weight: float = 1) -> tuple[Channel, ...]:
    """A channel for each of an extractor's sets of features, which together weigh `weight`."""
    share = weight / len(coders) ** 0.5
    return tuple(Channel(features, coder, share, part) for part, coder in enumerate(coders))


# The regulariser, the limit and `align` depart from the paper: see docs/results.md.
_LLC = Llc(2048, regulariser=0.03)
_MTP_MST = channels(MtpMst(thin=False, limit=15_000, align=False), _LLC, _LLC)
_SIFT_LLC = DenseSift((16, 24, 32), step=6), _LLC
_KAS_CODERS = [replace(_LLC, words=words) for words in (64, 1024, 1024, 1024)]
_SIFT = DenseSift((16,), step=8)
_SOFT_MST = MtpMst(
    c=0.05, thin=False, soft=192, scales=(4, 6, 9, 14, 20), threshold=0.2, limit=8000, align=False
)
_MST_VLAD = channels(_SOFT_MST, Vlad(128), Vlad(128), weight=0.5)
_SIFT_VLAD = channels(DenseSift((12, 16, 24, 32, 48), step=4, root=True), Vlad(256))

METHODS = {
    name: Method(name, distance, parts)
    for name, distance, parts in (
        # Xu et al., Tables 1 and 2.
        ("mtp-mst", "cosine", _MTP_MST),
        ("dense-mst", "cosine", channels(DenseMst((5, 7, 9, 11, 15, 19, 23)), _LLC, _LLC)),
        ("sift-llc", "cosine", channels(*_SIFT_LLC)),
        ("mtp-mst+sift", "cosine", _MTP_MST + channels(*_SIFT_LLC, weight=2)),
        ("shape-context", "cosine", channels(ShapeContext(), _LLC)),
        ("kas", "cosine", channels(Kas(), *_KAS_CODERS)),
        # VanithaSivagami and Muneeswaran, Table 1.
        ("dogrsa", "intersection", channels(Dogrsa(), Coder())),
        ("sift-bow", "intersection", channels(_SIFT, Bag(75, grids=(1,)))),
        ("sift-fuzzy", "intersection", channels(_SIFT, FuzzyBag(75, grids=(1,)))),
        ("sift-spm", "intersection", channels(_SIFT, Bag(75))),
        # Ours.
        ("mst-sift-vlad", "cosine", _MST_VLAD + _SIFT_VLAD),
        ("dogrsa-joint", "intersection", channels(DogrsaJoint(), Coder())),
    )
}


def method_named(method: str | Method) -> Method:
    """Look a name up in `METHODS`; a `Method` passes through."""
    if isinstance(method, Method):
        return method
    if method not in METHODS:
        raise ValueError(f"no method {method!r}: choose from {', '.join(METHODS)}")
    return METHODS[method]


# A stored file can name these types and no others, so that loading one runs no foreign code.
_TYPES: dict[str, Any] = {
    each.__name__: each
    for each in (Method, Channel, *vars(coders).values(), *vars(extractors).values())
    if isinstance(each, type) and is_dataclass(each)
}


def _to_json(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_to_json(item) for item in value]
    if _TYPES.get(name := type(value).__name__) is type(value):
        return {"type": name} | {f.name: _to_json(getattr(value, f.name)) for f in fields(value)}
    if isinstance(value, str | int | float | np.generic | None):
        return np.array(value).item()
    raise ValueError(f"only refimpl's own extractors and coders can be stored, not {name}")


def _from_json(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_from_json, value))
    if not isinstance(value, dict):
        return value
    kind = _TYPES[value["type"]]
    # No field may fall back on today's default, and none may be passed over.
    if odd := value.keys() ^ {"type", *(field.name for field in fields(kind))}:
        raise KeyError(f"{value['type']}.{min(odd)}")
    return kind(**{name: _from_json(item) for name, item in value.items() if name != "type"})
