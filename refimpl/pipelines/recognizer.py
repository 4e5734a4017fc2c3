"""Naming the class of an image, with scikit-learn's interface."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from types import NoneType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..files import store
from ..files.images import UnreadableImage
from ..image import Array
from ..matching.calibration import Calibration
from .classifier import Classifier, Examples
from .estimator import Estimator, chosen_seed, images_and_labels
from .labels import LABEL_TYPES, as_array, checked_weights, numbered, one_each, plain_label
from .methods import Method, method_named
from .runner import LOCAL, NoContours, Runner, Source, as_sources

ABSENT_FROM_FORMAT_1 = {"any_angle": False, "calibration": None, "unknown": None}
NO_PROBABILITIES = (
    "this model holds no probabilities, as it was saved by refimpl 0.1 or had only one image, or "
    "one group, of each class: train it again to get them"
)


class Recognizer(Estimator):
    """Learns classes from labelled images, as a scikit-learn classifier.

    Images are arrays, paths or open files. Each is made grey and framed as the method says. The
    arguments ``X`` and ``y`` may also be called ``images`` and ``labels``.

    Parameters
    ----------
    method : a name in `METHODS`, or a `Method`
    seed : the same seed and images give the same model; None draws a fresh one
    no_contours : the label for an image with no contours; without one, `predict` raises
    unknown : the label for a picture of none of the classes; without one, it gets the nearest
    any_angle : recognise an image however it is turned or mirrored, for 24 times the work

    Attributes
    ----------
    classes_ : the labels seen by `fit`, sorted
    seed_ : the seed that `fit` used
    """

    parameters = ("method", "seed", "no_contours", "unknown", "any_angle")

    def __init__(
        self,
        method: str | Method = "mtp-mst",
        *,
        seed: int | None = 0,
        no_contours: Any = None,
        unknown: Any = None,
        any_angle: bool = False,
    ) -> None:
        self.method = method
        self.seed = seed
        self.no_contours = no_contours
        self.unknown = unknown
        self.any_angle = any_angle

    @images_and_labels
    def fit(
        self,
        X: Iterable[Source],
        y: Iterable[Any],
        sample_weight: ArrayLike | None = None,
        *,
        groups: Iterable[Any] | None = None,
        runner: Runner = LOCAL,
    ) -> Self:
        """Learn codebooks, an SVM and its probabilities. Images with no contours are left out.

        Parameters
        ----------
        X : the images
        y : their labels: all strings, all integers, all floats or all booleans
        sample_weight : how much each image counts in the SVM; one of weight 0 is left out
        groups : a label for each image, shared by those that show the same object
        """
        method, seed, sources = method_named(self.method), chosen_seed(self.seed), as_sources(X)
        classes, labels = numbered(y, len(sources))
        if len(classes) < 2:
            raise ValueError(f"training needs two or more classes, and has {len(classes)}")
        weights = checked_weights(sample_weight, len(sources))
        if weightless := np.delete(classes, labels[weights > 0]).tolist():
            raise ValueError(f"class {weightless[0]!r} has no image with a sample_weight above 0")
        group_numbers = None if groups is None else numbered(groups, len(sources), "group")[1]
        examples = Examples(sources, labels, weights, group_numbers).take(np.flatnonzero(weights))
        classifier = Classifier.fit(
            method, examples, classes, seed=seed, any_angle=self.any_angle, runner=runner
        )
        if self.unknown is not None and classifier.calibration is None:
            raise ValueError("to know an unknown picture, a class needs two images, in two groups")
        self.classes_, self.classifier_, self.seed_ = classes, classifier, seed
        return self

    @images_and_labels
    def predict(self, X: Iterable[Source], *, runner: Runner = LOCAL) -> Array:
        """The label of each image; raises `NoContours` unless `no_contours` gives a label."""
        rows = self._scores(X, runner, allow_blank=self.no_contours is not None)
        labels = [self.label_for(scores) for scores in rows]
        return as_array(labels) if labels else self.classes_[:0]

    @images_and_labels
    def predict_proba(self, X: Iterable[Source], *, runner: Runner = LOCAL) -> Array:
        """``(n, classes)`` probabilities, given that each image is of one of the classes.

        An image with no contours raises, or with a `no_contours` label has equal probabilities.
        """
        return self._calibration().probabilities(self._score_table(X, runner))

    @images_and_labels
    def decision_function(self, X: Iterable[Source], *, runner: Runner = LOCAL) -> Array:
        """``(n, classes)`` SVM scores; for two classes, the ``(n,)`` scores of the second.

        An image with no contours raises, or with a `no_contours` label has scores of zero.
        """
        scores = self._score_table(X, runner)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    @images_and_labels
    def stream(
        self, X: Iterable[Source], *, runner: Runner = LOCAL
    ) -> Iterator[Array | UnreadableImage | NoContours]:
        """For each image in turn, its ``(classes,)`` scores, or the error that says why not."""
        return self._classifier().scores(as_sources(X), runner)

    def label_for(self, scores: Array | None) -> Any:
        """The label for an image with these ``(classes,)`` scores, or with None for no contours."""
        if scores is None:
            return self.no_contours
        return self.unknown if self.is_unknown(scores) else self.classes_.item(scores.argmax())

    def is_unknown(self, scores: Array) -> bool:
        """Whether an image with these ``(classes,)`` scores gets the `unknown` label."""
        return self.unknown is not None and bool(self._calibration().is_unknown(scores))

    @images_and_labels
    def score(
        self,
        X: Iterable[Source],
        y: Iterable[Any],
        sample_weight: ArrayLike | None = None,
        *,
        runner: Runner = LOCAL,
    ) -> float:
        """The share of images labelled rightly. One with no contours is wrong, and does not raise.

        It is right only if its true label is the `no_contours` label.
        """
        if not (sources := as_sources(X)):
            raise ValueError("a score needs at least one image")
        truth, weights = one_each(y, len(sources)), checked_weights(sample_weight, len(sources))
        answers = map(self.label_for, self._scores(sources, runner, allow_blank=True))
        right = [answer == label for answer, label in zip(answers, truth, strict=True)]
        return float(np.average(right, weights=weights))

    def save(self, target: store.Target) -> None:
        """Write the model to a path, atomically, or to a binary file."""
        header, arrays = self._classifier().stored()
        header |= {"classes": self.classes_.tolist(), "seed": self.seed_}
        for name, label in (("no_contours", self.no_contours), ("unknown", self.unknown)):
            header[name] = None if label is None else plain_label(label, f"the {name} label")
        if self.unknown is not None and header["calibration"] is None:
            raise ValueError(NO_PROBABILITIES)
        store.write(target, "model", header, arrays)

    @classmethod
    def load(cls, source: store.Target) -> Self:
        """Read what `save` wrote, from a path or a binary file. Nothing is unpickled."""
        with store.reading(source, "model") as (header, arrays):
            if header["format"] == 1:
                header |= ABSENT_FROM_FORMAT_1
            classes = _stored_classes(header)
            classifier = Classifier.restore(header, arrays, len(classes))
            seed = chosen_seed(store.field(header, "seed", int))
            self = cls(
                classifier.encoder.method,
                seed=seed,
                no_contours=store.field(header, "no_contours", *LABEL_TYPES, NoneType),
                unknown=store.field(header, "unknown", *LABEL_TYPES, NoneType),
                any_angle=classifier.any_angle,
            )
            if self.unknown is not None and classifier.calibration is None:
                raise ValueError("an unknown label needs a calibration")
        self.classes_, self.classifier_, self.seed_ = classes, classifier, seed
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags

    def _classifier(self) -> Classifier:
        return self._learned("classifier_")

    def _calibration(self) -> Calibration:
        if calibration := self._classifier().calibration:
            return calibration
        raise ValueError(NO_PROBABILITIES)

    def _scores(
        self, images: Iterable[Source], runner: Runner, *, allow_blank: bool
    ) -> Iterator[Array | None]:
        """`stream`, raising its errors. If allowed, an image with no contours is None instead."""
        for result in self.stream(images, runner=runner):
            if not isinstance(result, ValueError):
                yield result
            elif not isinstance(result, NoContours):
                raise result
            elif allow_blank:
                yield None
            else:
                raise NoContours(f"{result}: to label such images, set no_contours")

    def _score_table(self, images: Iterable[Source], runner: Runner) -> Array:
        zeros = np.zeros(len(self._classifier().svm), np.float32)
        rows = self._scores(images, runner, allow_blank=self.no_contours is not None)
        return np.reshape([zeros if row is None else row for row in rows], (-1, len(zeros)))


def _stored_classes(header: store.Header) -> Array:
    classes = [plain_label(label) for label in store.field(header, "classes", list)]
    one_type = len(set(map(type, classes))) == 1
    if not one_type or len(classes) < 2 or any(a >= b for a, b in pairwise(header["classes"])):
        raise ValueError("classes must be two or more labels of one type, in increasing order")
    return as_array(classes)
