"""From an image to one vector: a method, and the arrays that it has learned."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import itemgetter

import numpy as np

from ..coding.spm import unit
from ..files.images import UnreadableImage
from ..files.store import Arrays, Header
from ..image import Array
from ..image.turning import turned_copies
from ..matching.distances import DISTANCES
from .methods import Method
from .migrations import migrated
from .runner import Framing, NoContours, Runner, Source, name_of

SAMPLED_IMAGES = 512  # Codebooks are learned from at most this many of the training images.


@dataclass(frozen=True, eq=False)
class Encoder:
    """A method with its codebooks, one set of arrays for each channel."""

    method: Method
    learned: tuple[Arrays, ...]

    @classmethod
    def fit(
        cls,
        method: Method,
        sources: Sequence[Source],
        seed: int,
        runner: Runner,
        *,
        any_angle: bool = False,
    ) -> "Encoder":
        """Learn each channel's arrays from a sample of these images' descriptors.

        With `any_angle`, each sampled image is first turned at random.
        """
        if not method.learns:
            return cls(method, ({},) * len(method.channels))
        samples = _samples(method, sources, seed, any_angle, runner)
        by_channel = zip(method.channels, zip(*samples, strict=True), strict=True)
        learned = (channel.coder.learn(np.vstack(shares), seed) for channel, shares in by_channel)
        return cls(method, tuple(learned))

    def encode(self, image: Array) -> Array:
        """The vector that the method's distance compares; all zeros if nothing was found."""
        parts = zip(self.method.channels, self.method.extract(image), self.learned, strict=True)
        return self.join([channel.coder.encode(found, arrays) for channel, found, arrays in parts])

    def join(self, vectors: Sequence[Array]) -> Array:
        """The channels' vectors, weighted and end to end; of length one, unless a histogram."""
        pairs = zip(self.method.channels, vectors, strict=True)
        joined = np.concatenate([channel.weight * part for channel, part in pairs], dtype="float32")
        return joined if self.method.distance == "intersection" else unit(joined)

    def embed(self, image: Array) -> Array:
        """The vector that the SVM sees, of length one; all zeros if nothing was found."""
        return DISTANCES[self.method.distance].embed(self.encode(image))

    @cached_property
    def untrimmed(self) -> "Encoder":
        """For an image's turned copies, which trimming would frame differently at every angle."""
        return Encoder(replace(self.method, trim=False), self.learned)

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
        """The inverse of `stored`, for a file of any format. Refuses what does not fit."""
        method = Method.from_json(migrated(header["method"], header["format"]))
        learned = []
        for number, channel in enumerate(method.channels):
            own = {name: arrays[f"channel{number}.{name}"] for name in channel.coder.arrays}
            channel.coder.check(own, method.descriptor_lengths[number])
            learned.append(own)
        return cls(method, tuple(learned))


def readable_vectors(
    encode: Callable[[Array], Array],
    sources: Sequence[Source],
    runner: Runner,
    stage: str,
    framing: Framing | None = None,
) -> Iterator[tuple[int, Array]]:
    """Each readable image's position and vector. The unreadable and the blank are reported."""
    for position, result in enumerate(runner.map(encode, sources, stage, framing)):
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
    framing = encoder.method.framing
    for position, vector in readable_vectors(encoder.embed, sources, runner, "encoding", framing):
        if vector.any():
            vectors[len(kept)] = vector
            kept.append(position)
        else:
            blank.append(position)
    return np.array(kept, int), blank


def allocate(count: int, length: int, *, trained: int = 0) -> Array:
    """The matrix for `count` vectors, refused at once if it and an SVM on `trained` cannot fit."""
    vectors, gram_matrix = count * length, trained * min(trained, length)
    needed = np.dtype(np.float32).itemsize * (vectors + gram_matrix)
    require_memory(count, needed)
    try:
        return np.zeros((count, length), np.float32)
    except MemoryError:
        raise _too_large(count, needed) from None


def require_memory(count: int, needed: int) -> None:
    """Refuse `count` images if they need more bytes than the machine is known to have."""
    if hasattr(os, "sysconf") and needed > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE"):
        raise _too_large(count, needed)


def _too_large(count: int, needed: int) -> ValueError:
    return ValueError(
        f"{count} images need {needed / 1e9:.1f} GB with this method, more than there is memory "
        "for: use fewer images, or a method with shorter vectors"
    )


def no_contours(source: Source, position: int) -> NoContours:
    return NoContours(f"{name_of(source, position)} has no contours")


def _samples(
    method: Method, sources: Sequence[Source], seed: int, any_angle: bool, runner: Runner
) -> list[list[Array]]:
    """For each sampled image, its share of each channel's sample of descriptors.

    Which images are sampled, and in what order, depends on their pixels and not on their places
    in the list. Unreadable images are passed over: whoever encodes them next reports them.
    """
    if len(sources) > SAMPLED_IMAGES:
        tickets = list(runner.map(partial(_ticket, seed), sources, "choosing", method.framing))
        drawn = np.argsort([each if isinstance(each, int) else np.inf for each in tickets])
        sources = [sources[position] for position in drawn[:SAMPLED_IMAGES]]
    work = partial(_sample, method, len(sources), seed, any_angle)
    results = list(runner.map(work, sources, "sampling", method.framing))
    readable = [result for result in results if not isinstance(result, UnreadableImage)]
    samples = [shares for _, shares in sorted(readable, key=itemgetter(0))]
    if any(len(share) for shares in samples for share in shares):
        return samples
    problem = "cannot learn a codebook from these images"
    if not results:
        raise ValueError(f"{problem}: there are none")
    raise ValueError(f"{problem}: {'none has contours' if readable else results[0]}")


def _ticket(seed: int, image: Array) -> int:
    """A random number of 48 bits that only the seed and the pixels decide."""
    from hashlib import sha256

    digest = sha256(f"{seed} {image.shape}".encode() + image.tobytes()).digest()
    return int.from_bytes(digest[:6])


def _sample(
    method: Method, images: int, seed: int, any_angle: bool, image: Array
) -> tuple[int, list[Array]]:
    """One image's ticket and its share of each channel's sample, wherever it is computed."""
    ticket = _ticket(seed, image)
    rng = np.random.default_rng(ticket)
    if any_angle:
        copies = turned_copies(image, method.longest)
        image = copies[rng.integers(len(copies))]
        method = replace(method, trim=False)  # As for the copies that are encoded.
    pairs = zip(method.channels, method.extract(image), strict=True)
    return ticket, [channel.coder.draw(features, images, rng) for channel, features in pairs]
