"""Naming the class of an image: an encoder, then a linear SVM."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..files import store
from ..files.images import UnreadableImage
from ..image import Array
from ..matching.pegasos import svm_scores, train_svm
from .encoder import Encoder, allocate, embed_all, no_contours
from .methods import Method, method_named
from .runner import LOCAL, NoContours, Runner, Source, as_sources

PARAMETERS = ("method", "seed", "no_contours")


class Recognizer:
    """Learns classes from labelled images, with scikit-learn's interface.

    Images are arrays or paths. Each is made grey and shrunk as the method says.

    Parameters
    ----------
    method : a name in `METHODS`, or a `Method`
    seed : the same seed and images give the same model
    no_contours : the label for an image with no contours; without one, `predict` raises

    Attributes
    ----------
    classes_ : the labels seen by `fit`, sorted
    """

    def __init__(
        self, method: str | Method = "mtp-mst", *, seed: int = 0, no_contours: Any = None
    ) -> None:
        self.method = method
        self.seed = seed
        self.no_contours = no_contours

    def __repr__(self) -> str:
        return f"Recognizer(method={getattr(self.method, 'name', self.method)!r})"

    def fit(
        self, images: Iterable[Source], labels: Iterable[Any], *, runner: Runner = LOCAL
    ) -> Self:
        """Learn codebooks and an SVM. Images with no contours are left out."""
        method, sources = method_named(self.method), as_sources(images)
        given = np.array(list(labels))
        if given.shape != (len(sources),) or given.dtype.kind not in "biufU":
            raise ValueError(
                f"give one label, a string or a number, for each of {len(sources)} images"
            )
        classes, numbers = np.unique(given, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"training needs two or more classes, and has {len(classes)}")
        vectors = allocate(len(sources), method.length, trained=len(sources))
        encoder = Encoder.fit(method, sources, self.seed, runner)
        kept, _ = embed_all(encoder, sources, vectors, runner)
        if lost := set(classes.tolist()) - set(given[kept].tolist()):
            raise ValueError(f"class {min(lost)!r} has no readable image with contours")
        svm = train_svm(vectors[: len(kept)], numbers[kept], cost=method.cost, seed=self.seed)
        self.classes_, self.classifier_ = classes, Classifier(encoder, svm)
        return self

    def predict(self, images: Iterable[Source], *, runner: Runner = LOCAL) -> Array:
        """The label of each image; raises `NoContours` unless `no_contours` gives a label."""
        labels = []
        for result in self.stream(images, runner=runner):
            if isinstance(result, NoContours) and self.no_contours is not None:
                labels.append(self.no_contours)
            elif isinstance(result, ValueError):
                raise result
            else:
                labels.append(self.classes_[result.argmax()].item())
        # NumPy would otherwise turn numbers into strings to match one label of the other kind.
        return np.array(labels, object if len(set(map(type, labels))) > 1 else None)

    def decision_function(self, images: Iterable[Source], *, runner: Runner = LOCAL) -> Array:
        """``(n, classes)`` SVM scores; for two classes, the ``(n,)`` scores of the second."""
        rows = []
        for result in self.stream(images, runner=runner):
            if isinstance(result, ValueError):
                raise result
            rows.append(result)
        scores = np.reshape(rows, (len(rows), len(self.classes_)))
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def stream(
        self, images: Iterable[Source], *, runner: Runner = LOCAL
    ) -> Iterator[Array | UnreadableImage | NoContours]:
        """For each image in turn, its ``(classes,)`` scores, or the error that says why not."""
        sources = as_sources(images)
        results = runner.map(self._fitted(), sources, "predicting")
        for position, result in enumerate(results):
            yield no_contours(sources[position], position) if result is None else result

    def score(self, images: Iterable[Source], labels: Sequence[Any]) -> float:
        """The share of images that `predict` labels rightly."""
        return float(np.mean([a == b for a, b in zip(self.predict(images), labels, strict=True)]))

    def save(self, target: store.Target) -> None:
        """Write the model to a path, atomically, or to a binary file."""
        classifier = self._fitted()
        header, arrays = classifier.encoder.stored()
        header["classes"] = self.classes_.tolist()
        header["seed"], header["no_contours"] = int(self.seed), np.array(self.no_contours).tolist()
        store.write(target, "model", header, {**arrays, "svm": classifier.svm})

    @classmethod
    def load(cls, source: store.Target) -> Self:
        """Read what `save` wrote, from a path or a binary file. Nothing is unpickled."""
        with store.reading(source, "model") as (header, arrays):
            encoder = Encoder.restore(header, arrays)
            self = cls(encoder.method, seed=header["seed"], no_contours=header["no_contours"])
            self.classes_ = np.array(header["classes"])
            svm = arrays["svm"].reshape(len(self.classes_), encoder.method.length + 1)
            self.classifier_ = Classifier(encoder, svm)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments of the constructor."""
        return {name: getattr(self, name) for name in PARAMETERS}

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the constructor, for the next `fit`."""
        if unknown := params.keys() - PARAMETERS:
            raise ValueError(f"no parameter {min(unknown)!r}: choose from {', '.join(PARAMETERS)}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _fitted(self) -> "Classifier":
        if not hasattr(self, "classifier_"):
            raise ValueError("this Recognizer has not been trained: call fit, or Recognizer.load")
        return self.classifier_


@dataclass(frozen=True, eq=False)
class Classifier:
    """All that a worker needs to score an image."""

    encoder: Encoder
    svm: Array

    def __call__(self, image: Array) -> Array | None:
        vector = self.encoder.embed(image)
        return svm_scores(vector, self.svm) if vector.any() else None
