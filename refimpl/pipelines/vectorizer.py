"""From images to the vectors that a linear classifier sees, upright or at any angle."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from ..coding.spm import unit
from ..files.images import UnreadableImage
from ..image import Array
from ..image.edges import edges
from ..image.turning import turned_copies
from ..matching.distances import DISTANCES
from .encoder import Encoder, allocate, no_contours
from .estimator import Estimator, chosen_seed, images_and_labels
from .methods import Method, method_named
from .runner import LOCAL, Runner, Source, as_sources


class AnyAngleEncoder(Encoder):
    """An encoder whose `embed` is nearly the same however the image is turned or mirrored.

    It adds up the vectors of the image's turned copies. A linear classifier scores that sum as it
    would all the copies on average, and has one vector an image to learn from, not 24.
    """

    def embed(self, image: Array) -> Array:
        if DISTANCES[self.method.distance].any_angle:
            return super().embed(image)
        if not edges(image).halves.any():  # The copies of a vignette could show their own rim.
            return np.zeros(self.method.length, np.float32)
        copies = turned_copies(image, self.method.longest)
        return unit(np.sum([self.untrimmed.embed(copy) for copy in copies], axis=0))


def fit_encoder(
    method: Method, sources: Sequence[Source], seed: int, runner: Runner, any_angle: bool
) -> Encoder:
    """An encoder for a classifier, with codebooks learned from these images."""
    if not isinstance(any_angle, bool | np.bool_):
        raise ValueError(f"any_angle must be True or False, not {any_angle!r}")
    kind = AnyAngleEncoder if any_angle else Encoder
    return kind.fit(method, sources, seed, runner, any_angle=bool(any_angle))


class Vectorizer(Estimator):
    """Turns images into vectors for a classifier of your own, as a scikit-learn transformer.

    Parameters
    ----------
    method : a name in `METHODS`, or a `Method`
    seed : the same seed and images give the same codebooks; None draws a fresh one
    any_angle : give nearly the same vector however an image is turned or mirrored
    """

    parameters = ("method", "seed", "any_angle")

    def __init__(
        self, method: str | Method = "mtp-mst", *, seed: int | None = 0, any_angle: bool = False
    ) -> None:
        self.method = method
        self.seed = seed
        self.any_angle = any_angle

    @images_and_labels
    def fit(self, X: Iterable[Source], y: Any = None, *, runner: Runner = LOCAL) -> Self:
        """Learn the method's codebooks from the images `X`. Labels play no part."""
        method, seed = method_named(self.method), chosen_seed(self.seed)
        self.encoder_ = fit_encoder(method, as_sources(X), seed, runner, self.any_angle)
        return self

    @images_and_labels
    def transform(self, X: Iterable[Source], *, runner: Runner = LOCAL) -> Array:
        """``(n, length)`` float32 vectors of length one; zeros for an image with no contours.

        Every image has its row, so an unreadable one always raises.
        """
        encoder: Encoder = self._learned("encoder_")
        sources = as_sources(X)
        vectors = allocate(len(sources), encoder.method.length)
        results = runner.map(encoder.embed, sources, "encoding", encoder.method.framing)
        for position, result in enumerate(results):
            if isinstance(result, UnreadableImage):
                raise result
            if not result.any():
                runner.skip(no_contours(sources[position], position))
            vectors[position] = result
        return vectors

    @images_and_labels
    def fit_transform(self, X: Iterable[Source], y: Any = None, *, runner: Runner = LOCAL) -> Array:
        """`fit`, then `transform`, on the same images."""
        sources = as_sources(X)
        return self.fit(sources, runner=runner).transform(sources, runner=runner)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags
