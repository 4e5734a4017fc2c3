"""Searching a collection of images for those most like a query."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ..files import Path, store
from ..image import Array
from ..kernels.pages import Pages
from ..matching.distances import DISTANCES, Collection
from .encoder import Encoder, readable_vectors, require_memory
from .entries import Entries, Key, as_key, as_keys, held_back
from .following import Snapshot, check_same_folder, survey, whereabouts
from .index_file import IndexFile, no_rows, write_index
from .methods import Method, method_named
from .runner import LOCAL, NoContours, Runner, Source, as_sources, is_path, load
from .views import Views


class Match(NamedTuple):
    key: Key
    distance: float


class Changes(NamedTuple):
    """What `Index.update` did, in files."""

    read: int
    removed: int
    unchanged: int
    """Entries left as they were, including those whose files could not be read."""


class Index:
    """Images' vectors, under keys, ranked by the method's distance. Iterating gives the keys.

    A method with a codebook learns it from the first images added, and keeps it.
    Any number of threads may search at once, while none changes the index.

    Parameters
    ----------
    method : a name in `METHODS`, or a `Method`
    seed : for learning the codebook
    any_angle : match images however they are turned or mirrored, as ``dogrsa-polar`` always does

    Attributes
    ----------
    encoder : the method with its codebook, or `None` until that is learned
    """

    def __init__(
        self, method: str | Method = "dogrsa", *, seed: int = 0, any_angle: bool = False
    ) -> None:
        self.method = method_named(method)
        self.seed = operator.index(seed)
        self.any_angle = bool(any_angle)
        self.encoder = None if self.method.learns else Encoder.fit(self.method, [], seed, LOCAL)
        self._no_rows = no_rows(self.method)
        self._entries = Entries([], Pages(self._no_rows))
        self._folder = Snapshot("", {})  # The entries that `update` looks after.
        self._collections: list[Collection] = []  # The rows ready for searching, until a change.

    def __len__(self) -> int:
        return len(self._entries.keys)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._entries.keys.copy())

    def __contains__(self, key: Key | Path) -> bool:
        return self._entries.find(as_key(key)) is not None

    def add(
        self,
        images: Iterable[Source],
        keys: Iterable[Key | Path] | None = None,
        *,
        runner: Runner = LOCAL,
    ) -> Self:
        """Store images under keys, strings or integers, replacing any already there.

        Paths are their own keys by default. An image with no contours is kept, and never matches.
        An error leaves the index as it was.
        """
        sources = as_sources(images)
        if keys is None and not all(map(is_path, sources)):
            raise ValueError("only paths name themselves: give keys, as add(images, keys)")
        names = as_keys(sources if keys is None else keys, len(sources))
        for key, row in self._read(sources, names, runner, all_first=True):
            self._put(key, row)
        return self

    def remove(self, keys: Key | Path | Iterable[Key | Path]) -> Self:
        """Forget one key or several; if any is absent, raises `KeyError` and forgets none."""
        several = isinstance(keys, Iterable) and not isinstance(keys, str | bytes)
        given: Any = keys if several else [keys]
        held = []
        for key in map(as_key, given):
            if (found := self._entries.find(key)) is None:
                raise KeyError(f"{key!r} is not in the index")
            held.append(found)
        self._forget(dict.fromkeys(held))
        return self

    def update(self, folder: Path, *, runner: Runner = LOCAL) -> Changes:
        """Make the index match a folder, reading only new and changed files.

        Their keys are absolute paths. An entry stays until its file is gone or is read anew. The
        folder may have moved since the last update, but one that does not look like the same
        folder is refused. Keys from `add` stay as they are.
        """
        was, (now, unseen) = self._folder, survey(folder, runner)
        check_same_folder(was, now)
        new_paths = whereabouts(was, now, unseen)
        gone = [path for path in was.stamps if path not in new_paths]
        stamps = {new: was.stamps[old] for old, new in new_paths.items()}
        stale = [path for path, stamp in now.stamps.items() if stamps.get(path) != stamp]
        # Without `on_skip`, one unreadable file must change nothing.
        fresh = self._read(stale, stale, runner, all_first=runner.on_skip is None)

        self._forget(gone)
        self._entries.rename(new_paths)
        self._folder = Snapshot(now.root, stamps)
        read = 0
        for path, row in fresh:
            self._put(path, row)
            stamps[path] = now.stamps[path]
            read += 1
        return Changes(read, len(gone), len(stamps) - read)

    def search(self, image: Source, top: int = 10) -> list[Match]:
        """The `top` nearest entries, by distance and then by key (clause SEARCH-1).

        Raises `NoContours` for a query in which the method finds nothing.
        """
        top = _as_top(top)
        if self.encoder is None:
            load(image, self.method.framing)  # A bad query is refused even by an empty index.
            return []
        return self.matches(_queries(Views(self.encoder, self.any_angle), image), top)

    def matches(self, vectors: Array, top: int = 10) -> list[Match]:
        """`search` for an encoded query: one vector, or a row for each of its turned copies."""
        if not self._collections:
            pages = self._entries.rows.arrays()
            self._collections = [DISTANCES[self.method.distance](page) for page in pages]
        queries = np.atleast_2d(np.asarray(vectors, np.float32))
        return _nearest(self._collections, self._entries.keys, queries, _as_top(top))

    @staticmethod
    def search_file(source: store.Target, image: Source, top: int = 10) -> list[Match]:
        """What ``Index.load(source).search(image, top)`` gives, holding few rows at a time."""
        top = _as_top(top)
        with store.opened(source, "index") as file:
            stored = IndexFile(file)
            queries = _queries(stored.views, image)
            collections = map(DISTANCES[stored.views.encoder.method.distance], stored.blocks())
            return _nearest(collections, stored.keys, queries, top)

    def save(self, target: store.Target) -> None:
        """Write the index to a path, atomically, or to a binary file."""
        if self.encoder is None:
            raise ValueError("this index has no codebook to save yet: add some images first")
        views = Views(self.encoder, self.any_angle)
        write_index(target, views, self.seed, self._entries, self._folder)

    @classmethod
    def load(cls, source: store.Target) -> Self:
        """Read what `save` wrote, from a path or a binary file. Nothing is unpickled."""
        with store.opened(source, "index") as file:
            stored = IndexFile(file)
            encoder = stored.views.encoder
            self = cls(encoder.method, seed=stored.seed, any_angle=stored.views.any_angle)
            rows = Pages(self._no_rows)
            for block in stored.blocks():
                rows.extend(block)
            self.encoder, self._folder = encoder, stored.folder()
            self._entries = Entries(stored.keys, rows)
        return self

    def _read(
        self, sources: Sequence[Source], keys: Sequence[Key], runner: Runner, *, all_first: bool
    ) -> Iterator[tuple[Any, Array]]:
        """The key and row of each readable image: as they come, or once all have been read."""
        if not sources:
            return iter([])
        count = len(self) + sum(key not in self for key in keys)
        require_memory(count, count * self._no_rows.shape[1] * self._no_rows.itemsize)
        encoder = self.encoder or Encoder.fit(self.method, sources, self.seed, runner)
        work = Views(encoder, self.any_angle).entry
        rows = readable_vectors(work, sources, runner, "indexing", self.method.framing)
        entries: Iterator[tuple[Key, Array]] = ((keys[position], row) for position, row in rows)
        if all_first:
            entries = held_back(entries, self._no_rows)
        self.encoder = encoder
        return entries

    def _put(self, key: Key, row: Array) -> None:
        self._collections = []
        self._entries.put(key, row)

    def _forget(self, keys: Iterable[Any]) -> None:
        self._collections = []
        for key in keys:
            self._entries.remove(key)
            self._folder.stamps.pop(key, None)


def _as_top(top: int) -> int:
    if top < 1:
        raise ValueError(f"top must be at least 1, not {top}")
    return operator.index(top)


def _queries(views: Views, image: Source) -> Array:
    queries = views.queries(load(image, views.encoder.method.framing))
    if not len(queries):
        raise NoContours(f"{image if is_path(image) else 'the query'} has no contours")
    return queries


def _nearest(
    collections: Iterable[Collection], keys: Sequence[Key], queries: Array, top: int
) -> list[Match]:
    """The `top` entries nearest to any of the queries. The collections hold `keys` in turn."""
    best: list[Match] = []
    first = 0
    for collection in collections:
        least = dict(best)
        for query in queries:
            rows, distances = collection.nearest(query, top)
            for row, distance in zip(rows.tolist(), distances.tolist(), strict=True):
                key = keys[first + row]
                least[key] = min(distance, least.get(key, distance))
        best = sorted(map(Match._make, least.items()), key=_rank)[:top]
        first += len(collection.stored)
    return best


def _rank(match: Match) -> tuple[float, bool, Key]:
    """By distance, then by key, with integers before strings (clause SEARCH-1)."""
    return match.distance, isinstance(match.key, str), match.key
