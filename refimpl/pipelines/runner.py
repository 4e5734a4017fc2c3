"""The one way that work is done on many images."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..files.images import (
    ImageFile,
    UnreadableImage,
    file_behind,
    in_memory,
    is_open_file,
    read_draft,
    read_image,
)
from ..image import Array
from ..image.grey import grey, shrink
from ..image.pillow import is_pillow, upright_samples
from ..image.trim import trim

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Source = ImageFile | ArrayLike
Result = TypeVar("Result")

BATCH = 16  # Images in one task, at most.


class NoContours(ValueError):
    """An image in which a method finds nothing to describe."""


@dataclass(frozen=True)
class Framing:
    """How a picture of any size becomes the small image that a method describes.

    Parameters
    ----------
    longest : the most pixels that a side may have
    trim : first cut away any plain background, so that the object's place does not matter
    draft : let the decoder do most of the shrinking of a large JPEG file
    """

    longest: int = 300
    trim: bool = False
    draft: bool = False

    def apply(self, image: ArrayLike) -> Array:
        """The framed image, which framing again leaves as it is."""
        return trim(image, self.longest) if self.trim else shrink(image, self.longest)


@dataclass(frozen=True)
class Runner:
    """Where per-image work runs, and who hears about it. By default: here, and nobody.

    Parameters
    ----------
    executor : any `concurrent.futures.Executor`; only ``submit`` is called
    workers : how many tasks it runs at once; three times as many are kept in flight
    progress : wraps an iterable as ``tqdm`` does, given its ``desc`` and ``total``
    on_skip : told of each image that is left out; without it, an unreadable one raises
    """

    executor: "Executor | None" = None
    workers: int = os.cpu_count() or 1
    progress: Callable[[Iterable[Any], str, int], Iterable[Any]] | None = None
    on_skip: Callable[[ValueError], None] | None = None

    def map(
        self,
        work: Callable[[Array], Result],
        sources: Sequence[Source],
        stage: str,
        framing: Framing | None = None,
    ) -> Iterator[Result | UnreadableImage]:
        """`work` on what `load` gives for each source, in order; for one refused, its error."""
        results = self._results(_Job(work, framing), sources)
        return iter(self.progress(results, stage, len(sources))) if self.progress else results

    def skip(self, reason: ValueError) -> None:
        """Report an image that is left out."""
        if self.on_skip:
            self.on_skip(reason)
        elif isinstance(reason, UnreadableImage):
            raise reason

    def _results(self, job: "_Job", sources: Sequence[Source]) -> Iterator[Any]:
        if self.executor is None or len(sources) == 1:
            for position, source in enumerate(sources):
                yield from _batch(job, [source], position)
            return
        began = time.time()
        with closing(self._submitted(self.executor, job, sources)) as results:
            for source, result in zip(sources, results, strict=True):
                doubted = isinstance(result, UnreadableImage) and is_path(source)
                yield _tried_here(job, source, result, began) if doubted else result

    def _submitted(
        self, executor: "Executor", job: "_Job", sources: Sequence[Source]
    ) -> Generator[Any, None, None]:
        size = max(1, min(BATCH, len(sources) // (4 * self.workers)))
        flying: deque[Future[list[Any]]] = deque()
        try:
            for start in range(0, len(sources), size):
                batch = [_portable(source) for source in sources[start : start + size]]
                flying.append(executor.submit(_batch, job, batch, start))
                if len(flying) == 3 * self.workers:
                    yield from flying.popleft().result()
            while flying:
                yield from flying.popleft().result()
        finally:
            for future in flying:
                future.cancel()


LOCAL = Runner()


def as_sources(images: Iterable[Source]) -> list[Source]:
    """A list of the images, refusing a lone one, whose rows or letters would pass for images."""
    shape = list(images.shape) if isinstance(images, np.ndarray) else []
    one_array = len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))
    if one_array or is_path(images) or is_open_file(images) or is_pillow(images):
        raise ValueError(
            "expected several images, not one: put it in a list, as [image]"
            + (", or reshape flattened images to (n, rows, cols)" if len(shape) == 2 else "")
        )
    # Training reads an image twice, which a stream does not allow.
    return [_portable(source) if is_open_file(source) else source for source in images]


def is_path(source: Any) -> bool:
    """Whether a source names a file."""
    return isinstance(source, str | os.PathLike)


def name_of(source: Any, position: int) -> str:
    """What to call a source in a message."""
    return str(os.fspath(source)) if is_path(source) else f"image {position}"


def load(source: Any, framing: Framing | None = None) -> Array:
    """The grey image of a source: framed, or else at its full size."""
    file = source if is_path(source) else file_behind(source)
    if file is None:
        image = grey(source)
    elif framing and framing.draft:
        image = read_draft(file, framing.longest, of_object=framing.trim)
    else:
        image = read_image(file)
    return framing.apply(image) if framing else image


def _portable(source: Any) -> Any:
    """The source in a form that reaches another process whole."""
    if file := file_behind(source):
        return in_memory(file)
    return upright_samples(source) if is_pillow(source) else source


@dataclass(frozen=True)
class _Job:
    """What is the same for every batch, and so goes to a cluster's worker only once."""

    work: Callable[[Array], Any]
    framing: Framing | None


def _batch(job: _Job, sources: Sequence[Source], start: int) -> list[Any]:
    """Each source's result. One that `load` or the work refuses must not cost the others theirs."""
    results = []
    for position, source in enumerate(sources, start):
        try:
            results.append(job.work(load(source, job.framing)))
        except ValueError as error:
            named = is_path(source) and isinstance(error, UnreadableImage)
            prefix = "" if named else f"{name_of(source, position)}: "
            results.append(UnreadableImage(f"{prefix}{error}"))
    return results


def _tried_here(job: _Job, path: Any, failure: UnreadableImage, began: float) -> Any:
    """The result for a file that a worker could not read, unless the fault is the worker's."""
    [result] = _batch(job, [path], 0)
    if isinstance(result, UnreadableImage) or os.stat(path).st_ctime >= began:
        return result
    raise OSError(
        f"{failure.reader} cannot read a file that can be read here "
        f"({failure}): give every worker the same files, at the same paths"
    )
