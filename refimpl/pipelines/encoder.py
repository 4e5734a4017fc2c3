"""From an image to one vector: a method, and the arrays that it has learned."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ..coding.spm import unit
from ..files.images import UnreadableImage
from ..files.store import Arrays, Header
from ..image import Array
from .methods import Method
from .runner import NoContours, Runner, Source, name_of

SAMPLED_IMAGES = 512  # Codebooks are learned from at most this many of the training images.


@dataclass(frozen=True, eq=False)
class Encoder:
    """A method with its codebooks, one set of arrays for each channel."""

    method: Method
    learned: tuple[Arrays, ...]

    @classmethod
    def fit(cls, method: Method, sources: Sequence[Source], seed: int, runner: Runner) -> "Encoder":
        """Learn each channel's arrays from a sample of these images' descriptors."""
        if not method.learns:
            return cls(method, ({},) * len(method.channels))
        chosen = np.random.default_rng(seed).permutation(len(sources))[:SAMPLED_IMAGES]
        work = partial(_sample, method, len(chosen), seed)
        results = list(runner.map(work, [sources[i] for i in chosen], "sampling"))
        # Whoever encodes these images next reports the unreadable ones.
        samples = [result for result in results if not isinstance(result, UnreadableImage)]
        if not any(len(part) for sample in samples for part in sample):
            why = "none has contours" if samples else results[0] if results else "there are none"
            raise ValueError(f"cannot learn a codebook from these images: {why}")
        pairs = zip(method.channels, zip(*samples, strict=True), strict=True)
        return cls(method, tuple(ch.coder.learn(np.vstack(parts), seed) for ch, parts in pairs))

    def encode(self, image: Array) -> Array:
        """The vector that the method's distance compares; all zeros if nothing was found."""
        parts = zip(self.method.channels, self.method.extract(image), self.learned, strict=True)
        vector = np.concatenate(
            [ch.weight * ch.coder.encode(features, arrays) for ch, features, arrays in parts],
            dtype=np.float32,
        )
        return unit(vector) if self.method.distance == "cosine" else vector

    def embed(self, image: Array) -> Array:
        """The vector that the SVM sees, of length one. Histograms are square-rooted first."""
        vector = self.encode(image)
        return vector if self.method.distance == "cosine" else unit(np.sqrt(vector))

    def stored(self) -> tuple[Header, Arrays]:
        """What a file must hold to restore this encoder."""
        arrays = {
            f"channel{number}.{name}": array
            for number, learned in enumerate(self.learned)
            for name, array in learned.items()
        }
        return {"method": self.method.to_json()}, arrays

    @classmethod
    def restore(cls, header: Header, arrays: Arrays) -> "Encoder":
        """The inverse of `stored`."""
        method = Method.from_json(header["method"])
        learned = tuple(
            {name: arrays[f"channel{number}.{name}"] for name in channel.coder.arrays}
            for number, channel in enumerate(method.channels)
        )
        return cls(method, learned)


def readable_vectors(
    encode: Callable[[Array], Array], sources: Sequence[Source], runner: Runner, stage: str
) -> Iterator[tuple[int, Array]]:
    """Each readable image's position and vector. The unreadable and the blank are reported."""
    for position, result in enumerate(runner.map(encode, sources, stage)):
        if isinstance(result, UnreadableImage):
            runner.skip(result)
            continue
        if not result.any():
            runner.skip(no_contours(sources[position], position))
        yield position, result


def embed_all(
    encoder: Encoder, sources: Sequence[Source], vectors: Array, runner: Runner
) -> tuple[Array, list[int]]:
    """Fill the first rows of `vectors` with the images that have contours, and report the others.

    Returns
    -------
    kept : the position among `sources` of each row filled
    blank : the positions of the readable images with no contours
    """
    kept: list[int] = []
    blank = []
    for position, vector in readable_vectors(encoder.embed, sources, runner, "encoding"):
        if vector.any():
            vectors[len(kept)] = vector
            kept.append(position)
        else:
            blank.append(position)
    return np.array(kept, int), blank


def allocate(count: int, length: int, *, trained: int = 0, order: Literal["C", "F"] = "C") -> Array:
    """The matrix for `count` vectors, refused at once if it and an SVM on `trained` cannot fit."""
    needed = 4 * (count * length + trained * min(trained, length))
    refusal = ValueError(
        f"{count} images need {needed / 1e9:.1f} GB with this method, more than there is memory "
        "for: use fewer images, or a method with shorter vectors"
    )
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE"):
        raise refusal
    try:
        return np.zeros((count, length), np.float32, order)
    except MemoryError:
        raise refusal from None


def no_contours(source: Source, position: int) -> NoContours:
    return NoContours(f"{name_of(source, position)} has no contours")


def _sample(method: Method, images: int, seed: int, image: Array) -> list[Array]:
    """One image's share of each channel's sample, the same wherever it is computed."""
    rng = np.random.default_rng([seed, int(image.sum())])
    pairs = zip(method.channels, method.extract(image), strict=True)
    return [channel.coder.draw(features, images, rng) for channel, features in pairs]
