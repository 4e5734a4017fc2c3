"""Judging a port of a whole model or index, one step at a time (docs/spec/models.md).

Each step starts from the port's own results for the steps before it.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..image import Array
from ..matching.pegasos import svm_scores
from ..pipelines.coders import Coder, Features, Llc, Vlad
from ..pipelines.extractors import LEAST_ROOTED, CoarseSift, DenseSift, Extractor
from ..pipelines.index import Index, Match
from ..pipelines.recognizer import Recognizer
from . import Values, allowances, differences, steps
from .allowances import SINGLE
from .compare import Mismatch, array_named, assert_close, check_shapes, comparing
from .operations import OPERATIONS


def judge(given: Values, reply: Values) -> None:
    """Raise `Mismatch`, naming the first step of the reply that is not allowed."""
    stored = steps.load(given["path"])
    encoder = steps.encoder_of(stored)
    method, vectors = encoder.method, []
    image = method.framing.apply(given["picture"])
    with _step("MODEL-1", "the grey image"):
        _require_close("image", image, reply)
    parts = zip(method.channels, method.extract(image), encoder.learned, strict=True)
    for number, (channel, found, learned) in enumerate(parts):
        prefix = f"channel{number}."
        with _step("MODEL-2", f"the features of channel {number}"):
            features = _features(prefix, reply, found)
            _require_same_features(found, features, channel.features, image)
        with _step("MODEL-3", f"the words of channel {number}"):
            words = _words(prefix, reply, channel.coder, features, learned)
        with _step("MODEL-4", f"the vector of channel {number}"):
            vectors.append(_coded(prefix, reply, channel.coder, features, learned, words))
    with _step("MODEL-5", "the joined vector"):
        joined = encoder.join(vectors)
        bound = 2 * (np.count_nonzero(joined) + 4) * SINGLE * abs(joined)
        vector = _require_close("vector", joined, reply, bound + np.finfo(np.float32).tiny)
    if isinstance(stored, Index):
        with _step("MODEL-7", "the matches"):
            _require_matches(stored, vector, given["top"], reply)
    else:
        with _step("MODEL-6", "the scores and the label"):
            _require_label(stored, vector, reply)


@contextmanager
def _step(clause: str, what: str) -> Iterator[None]:
    try:
        yield
    except Mismatch as mismatch:
        mismatch.args = (f"the first step that differs is {what} ({clause})\n{mismatch}",)
        raise


def _require_close(name: str, expected: Array, reply: Values, bound: Array | float = 0) -> Array:
    """The port's result of this name, in double precision, once it is known to be right."""
    actual = array_named(name, reply)
    with comparing({name: expected}, {name: actual}):
        assert_close(name, expected, actual, bound)
    return actual.astype(float)


def _features(prefix: str, reply: Values, found: Features) -> Features:
    """The port's features, if they have the right form."""
    names = [prefix + name for name in ("descriptors", "row", "col")]
    count = array_named(names[1], reply).size
    forms = np.empty((count, found.descriptors.shape[1])), np.empty(count), np.empty(count)
    check_shapes(dict(zip(names, forms, strict=True)), reply, as_set=False)
    descriptors, row, col = (reply[name].astype(float) for name in names)
    for name, places, side in zip(names[1:], (row, col), found.shape, strict=True):
        assert_close(name, np.rint(places).clip(0, side - 1), places)
    return Features(descriptors, row.astype(int), col.astype(int), found.shape)


def _require_same_features(
    ours: Features, theirs: Features, extractor: Extractor, image: Array
) -> None:
    """Pair each of our features with the port's most similar one at the same place."""
    bound, doubtful = _feature_allowance(extractor, image, ours.descriptors.shape[1])
    unpaired: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for number, place in enumerate(zip(theirs.row.tolist(), theirs.col.tolist(), strict=True)):
        unpaired[place].append(number)
    missing, paired = [], np.array(ours.descriptors, float)
    for number, place in enumerate(zip(ours.row.tolist(), ours.col.tolist(), strict=True)):
        here = unpaired[place]
        errors = abs(theirs.descriptors[here] - paired[number]).max(axis=1)
        if not here or (doubtful and errors.min() > bound):
            missing.append(place)
        else:
            paired[number] = theirs.descriptors[here.pop(errors.argmin())]
    extra = [place for place, numbers in unpaired.items() for _ in numbers]
    if len(missing) + len(extra) > doubtful:
        lines = [
            f"expected {len(ours.row)} features and got {len(theirs.row)}; "
            f"the first that differs is at {min(missing + extra)}",
            *differences.between_sets("missing", ["row", "col"], missing),
            *differences.between_sets("extra", ["row", "col"], extra),
        ]
        places = [{"row": each.row, "col": each.col} for each in (ours, theirs)]
        with comparing(*places):
            raise Mismatch("\n".join(lines))
    _require_close("descriptors", ours.descriptors, {"descriptors": paired}, bound)


def _feature_allowance(extractor: Extractor, image: Array, dims: int) -> tuple[float, int]:
    """A descriptor's tolerance, and how many features may be either kept or dropped."""
    if isinstance(extractor, CoarseSift):
        return 1e-2, 0
    if not isinstance(extractor, DenseSift):
        return 2 * (dims + 4) * SINGLE, 0
    if not extractor.root:
        return 1e-5, 0
    whole = replace(extractor, root=False)(image)[0].descriptors
    return 1e-2, int(np.count_nonzero(abs(np.vecdot(whole, whole) - LEAST_ROOTED) <= 1e-4))


def _words(
    prefix: str, reply: Values, coder: Coder, features: Features, learned: Values
) -> Array | None:
    if not coder.nearest_words:
        return None
    nearest, centres = OPERATIONS["nearest"], learned["centres"].astype(float)
    given = {"points": coder.points(features, learned), "centres": centres}
    given["count"] = min(coder.nearest_words, len(centres))
    actual = {"words": array_named(prefix + "words", reply)}
    nearest.judge(given, nearest.call(nearest.reference, given), actual, "float")
    return actual["words"].astype(int)


def _coded(
    prefix: str,
    reply: Values,
    coder: Coder,
    features: Features,
    learned: Values,
    words: Array | None,
) -> Array:
    single, double = (
        coder.encode(
            features._replace(descriptors=features.descriptors.astype(precision)),
            {name: array.astype(precision) for name, array in learned.items()},
            words,
        )
        for precision in (np.float32, np.float64)
    )
    share = 1e-2 if isinstance(coder, Vlad) else 1e-3
    if isinstance(coder, Llc):
        dims = features.descriptors.shape[1]
        share = 2 * allowances.llc_factor(dims, coder.neighbours, coder.regulariser, SINGLE)
    # Where a sum all but cancels, no bound holds in advance: our own rounding shows its size.
    bound = share * abs(double).max() + 16 * abs(single - double).max()
    return _require_close(prefix + "vector", double, reply, bound)


def _require_label(model: Recognizer, vector: Array, reply: Values) -> None:
    if vector.any():
        given = steps.svm_arguments(model, vector)
        expected = svm_scores(**given)
        bound = allowances.svm_scores(given, expected, SINGLE)
        label = model.label_for(_require_close("scores", expected[0], reply, bound[0]))
    else:
        _require_close("scores", np.zeros(0), reply)
        label = model.label_for(None)
    got = _unspelled(reply.get("label", "nothing"))
    if isinstance(got, np.ndarray) or got != label:
        raise Mismatch(f"label: expected {label!r}, got {got!r}")


def _require_matches(index: Index, vector: Array, top: int, reply: Values) -> None:
    ranking = index.matches(vector, len(index)) if vector.any() and len(index) else []
    bound = 4 * (np.count_nonzero(vector) + 4) * SINGLE
    best = np.array([match.distance for match in ranking[:top]])
    _require_close("distances", best, reply, bound)
    keys = reply.get("keys")
    keys = list(map(_unspelled, keys)) if isinstance(keys, list) else keys
    if not isinstance(keys, list) or not all(isinstance(key, str | int) for key in keys):
        raise Mismatch("keys must be a plain list of strings and integers")
    ranks = {match.key: rank for rank, match in enumerate(ranking)}
    if len(keys) != len(best) or len(ranks.keys() & keys) != len(best):
        raise Mismatch(f"keys: expected {[match.key for match in ranking[:top]]}, got {keys}")
    twin_before = _equal_entries(index, vector, ranking) if ranking else {}
    for place, key in enumerate(keys):
        too_far = abs(ranking[ranks[key]].distance - best[place]) > 2 * bound
        if too_far or (key in twin_before and twin_before[key] not in keys[:place]):
            raise Mismatch(f"keys[{place}]: expected {ranking[place].key!r}, got {key!r}")


def _equal_entries(index: Index, vector: Array, ranking: list[Match]) -> dict[Any, Any]:
    """For an entry that equals the one ranked before it, that one. They tie in any precision."""
    # Entries that tie by chance do not tie for an unrelated query too.
    other = dict(index.matches(vector[::-1], len(index)))
    return {
        second.key: first.key
        for first, second in pairwise(ranking)
        if (first.distance, other[first.key]) == (second.distance, other[second.key])
    }


def _unspelled(value: Any) -> Any:
    """A label or a key, which a port may give as the file spells a very large integer."""
    digits = str(value.get("number")) if isinstance(value, dict) else ""
    return int(digits) if digits.removeprefix("-").isdecimal() else value
