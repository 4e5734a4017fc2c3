"""What a `Recognizer` learns: an encoder, a linear SVM and what its scores mean."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from ..files import store
from ..files.images import UnreadableImage
from ..image import Array
from ..kernels.reordering import reorder_rows
from ..matching.calibration import SHARPNESS, Calibration, train_calibrated
from ..matching.pegasos import svm_scores
from .encoder import Encoder, allocate, embed_all, no_contours
from .methods import Method
from .runner import NoContours, Runner, Source
from .vectorizer import AnyAngleEncoder, fit_encoder

SCORED_TOGETHER = 16  # Images for each reading of the SVM from memory.


class Examples(NamedTuple):
    """Training images, each with the number of its class, its weight and perhaps its group's."""

    sources: Sequence[Source]
    labels: Array
    weights: Array
    groups: Array | None

    def take(self, positions: Array) -> "Examples":
        """Only the images at these positions, in that order."""
        sources = [self.sources[position] for position in positions]
        groups = None if self.groups is None else self.groups[positions]
        return Examples(sources, self.labels[positions], self.weights[positions], groups)


@dataclass(frozen=True, eq=False)
class Classifier:
    """All that it takes to score an image."""

    encoder: Encoder
    svm: Array
    calibration: Calibration | None

    def scores(
        self, sources: Sequence[Source], runner: Runner
    ) -> Iterator[Array | UnreadableImage | NoContours]:
        """For each image in turn, its ``(classes,)`` scores, or the error that says why not.

        Workers only make vectors. The SVM, which may be large, stays here and scores many at once.
        """
        framing = self.encoder.method.framing
        results = enumerate(runner.map(self.encoder.embed, sources, "predicting", framing))
        while batch := list(islice(results, SCORED_TOGETHER)):
            vectors = [result for _, result in batch if not isinstance(result, UnreadableImage)]
            table = np.reshape(vectors, (len(vectors), self.encoder.method.length))
            rows = iter(svm_scores(table, self.svm))
            for position, result in batch:
                if isinstance(result, UnreadableImage):
                    yield result
                    continue
                scores = next(rows)
                yield scores if result.any() else no_contours(sources[position], position)

    @property
    def any_angle(self) -> bool:
        """Whether it was trained for images at any angle."""
        return isinstance(self.encoder, AnyAngleEncoder)

    @classmethod
    def fit(
        cls,
        method: Method,
        examples: Examples,
        classes: Array,
        *,
        seed: int,
        any_angle: bool,
        runner: Runner,
    ) -> Self:
        """Learn from those of the examples that are readable and have contours."""
        count = len(examples.sources)
        vectors = allocate(count, method.length, trained=count)
        encoder = fit_encoder(method, examples.sources, seed, runner, any_angle)
        kept, _ = embed_all(encoder, examples.sources, vectors, runner)
        vectors, examples = vectors[: len(kept)], examples.take(kept)
        if lost := np.delete(classes, examples.labels).tolist():
            raise ValueError(f"class {lost[0]!r} has no readable image with contours")
        order = _standard_order(vectors, examples)
        reorder_rows(vectors, order)
        _, labels, weights, groups = examples.take(order)
        svm, calibration = train_calibrated(
            vectors, labels, cost=method.cost, seed=seed, weights=weights, groups=groups
        )
        return cls(encoder, svm, calibration)

    def stored(self) -> tuple[store.Header, store.Arrays]:
        """What a file must hold to restore this classifier."""
        header, arrays = self.encoder.stored()
        header["any_angle"] = self.any_angle
        header["calibration"] = asdict(self.calibration) if self.calibration else None
        return header, {**arrays, "svm": self.svm}

    @classmethod
    def restore(cls, header: store.Header, arrays: store.Arrays, classes: int) -> Self:
        """The inverse of `stored`, for so many classes. Refuses what does not fit."""
        kind = AnyAngleEncoder if store.field(header, "any_angle", bool) else Encoder
        encoder = kind.restore(header, arrays)
        svm = store.member(arrays, "svm", (classes, encoder.method.length + 1))
        fields = store.field(header, "calibration", dict, type(None))
        return cls(encoder, svm, None if fields is None else _restored_calibration(fields))


def _standard_order(vectors: Array, examples: Examples) -> Array:
    """An order that the examples decide, and not their places in the user's list.

    Each class is sorted along one fixed direction, which rounding errors seldom disturb.
    """
    direction = np.random.default_rng(0).standard_normal(vectors.shape[1], np.float32)
    groups = examples.labels if examples.groups is None else examples.groups
    return np.lexsort([groups, examples.weights, np.vecdot(vectors, direction), examples.labels])


def _restored_calibration(fields: store.Header) -> Calibration:
    sharpness = store.field(fields, "sharpness", float, int)
    threshold = store.field(fields, "threshold", float, int)
    if not (0 < sharpness <= SHARPNESS[1] and math.isfinite(threshold)):
        raise ValueError(f"no calibration has a sharpness {sharpness} and a threshold {threshold}")
    return Calibration(sharpness, threshold)
