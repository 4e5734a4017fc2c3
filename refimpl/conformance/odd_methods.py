"""Methods in which no parameter has its default, so that a port must read them all."""

from dataclasses import replace
from typing import Any

from ..pipelines.coders import Coder, Llc, Vlad
from ..pipelines.extractors import DenseSift, Dogrsa, MtpMst
from ..pipelines.methods import Channel, Method

_PATCHES = MtpMst(
    c=0.08, thin=True, soft=64, scales=(4, 7, 11), threshold=0.17, limit=131, all_sizes=True
)
_FEW_WORDS = Llc(7, (1,), 2, 0.1, sample=100)

ODD_MST = Method(
    "odd",
    "cosine",
    (
        Channel(_PATCHES, Llc(37, (3, 1), 3, 0.2, sample=300), 0.6, part=1),
        Channel(_PATCHES, Llc(67, (2,), 7, 0.01, sample=30), 1.7),  # Fewer centres than words.
        Channel(MtpMst(c=0.3, thin=False, threshold=1.2), Llc(3, sample=300), 0.9, part=1),
    ),
    longest=53,
)

_CHANGES: dict[str, Any] = {
    "c": 0.3,
    "thin": False,
    "soft": 0,
    "scales": (4, 7),
    "threshold": 0.25,
    "limit": 67,
    "all_sizes": False,
    "align": False,
}
# Every other channel differs from its neighbours in one field: sharing work must not mix them up.
SIBLINGS = Method(
    "siblings",
    "cosine",
    tuple(
        Channel(features, _FEW_WORDS)
        for name, value in _CHANGES.items()
        for features in (_PATCHES, replace(_PATCHES, **{name: value}))
    ),
    longest=53,
)

ODD_DOGRSA = Method(
    "odd",
    "intersection",
    (
        Channel(Dogrsa(4, 9, 7, 0.22), Coder(), 0.5),
        Channel(Dogrsa(4, 9, 7, 0.5), Coder(), 0.75),
        Channel(Dogrsa(3, 2, 5, 0.22), Coder(), 2),
    ),
    longest=53,
)

ODD_VLAD = Method(
    "odd",
    "cosine",
    (Channel(DenseSift((8, 12), 5, root=True), Vlad(6, dims=12, place=0.7)),),
    longest=53,
)

# As many features in a channel as a photograph gives, and few words, so that it is quick.
CROWDED = Method(
    "crowded",
    "cosine",
    (
        Channel(
            MtpMst(c=0.05, thin=False, scales=(3, 5, 8), threshold=0.2, limit=8801),
            Llc(33, sample=300),
        ),
    ),
    longest=200,
)
