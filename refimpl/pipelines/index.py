"""Searching a collection of images for those most like a query."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ..files import Path, store
from ..files.folders import find_images
from ..matching.distances import DISTANCES, Collection
from .encoder import Encoder, allocate, readable_vectors
from .methods import Method, method_named
from .runner import LOCAL, NoContours, Runner, Source, as_sources, is_path, load

Key = str | int
Stamp = list[int]  # A file's size, and its time of last change in nanoseconds.


class Match(NamedTuple):
    key: Key
    distance: float


class Changes(NamedTuple):
    """What `Index.update` did, in files."""

    read: int
    removed: int
    unchanged: int


class Index:
    """Images' vectors, under keys, ranked by the method's distance.

    A method with a codebook learns it from the first images added, and keeps it.
    Any number of threads may search at once, while none changes the index.

    Parameters
    ----------
    method : a name in `METHODS`, or a `Method`
    seed : for learning the codebook
    """

    def __init__(self, method: str | Method = "dogrsa", *, seed: int = 0) -> None:
        self.method = method_named(method)
        self.seed = seed
        self._encoder = None if self.method.learns else Encoder.fit(self.method, [], seed, LOCAL)
        self._distance = DISTANCES[self.method.distance]
        self._keys: list[Key] = []
        self._rows: dict[Key, int] = {}
        self._vectors = allocate(0, self.method.length)  # With spare rows after the keys' own.
        self._prepared: Collection | None = None
        self._folder = ""
        self._stamps: dict[str, Stamp] = {}  # By path within the folder.

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: Key | Path) -> bool:
        return _as_key(key) in self._rows

    def add(
        self,
        images: Iterable[Source],
        keys: Iterable[Key | Path] | None = None,
        *,
        runner: Runner = LOCAL,
    ) -> Self:
        """Store images under keys, strings or integers, replacing any already there.

        Paths are their own keys by default. An image with no contours is kept, and never matches.
        """
        sources = as_sources(images)
        if keys is None and not all(map(is_path, sources)):
            raise ValueError("arrays have no names: give a key for each, as add(images, keys)")
        names = [_as_key(key) for key in (sources if keys is None else keys)]
        if not len(sources) == len(names) == len(set(names)):
            raise ValueError(f"give {len(sources)} different keys, one for each image")
        self._add(sources, names, runner)
        return self

    def remove(self, keys: Key | Path | Iterable[Key | Path]) -> Self:
        """Forget one key or several; if any is absent, raises `KeyError` and forgets none."""
        given: Any = keys if isinstance(keys, Iterable) and not is_path(keys) else [keys]
        names = dict.fromkeys(map(_as_key, given))
        for name in names:
            if name not in self._rows:
                raise KeyError(f"{name!r} is not in the index")
        self._prepared = None
        for name in names:
            row, last = self._rows.pop(name), self._keys.pop()
            if last != name:
                self._keys[row], self._rows[last] = last, row
                self._vectors[row] = self._vectors[len(self)]
        return self

    def update(self, folder: Path, *, runner: Runner = LOCAL) -> Changes:
        """Make the index match a folder, reading only new and changed files.

        Their keys are absolute paths. The folder may have moved since the last update, but one
        that does not look like the same folder is refused. Keys from `add` stay as they are.
        """
        root = os.path.join(os.path.abspath(folder), "")
        paths, closed = find_images(root)
        for error in closed.values():
            runner.skip(error)
        stamps = {path[len(root) :]: _stamp(path) for path in paths}
        self._check_same_folder(root, stamps)
        known = {name: was for name, was in self._stamps.items() if self._folder + name in self}
        # What is out of reach, as behind a link to an unmounted disk, is not known to be gone.
        unseen = tuple(os.path.join(path[len(root) :], "") for path in closed)
        stay = {
            name: was
            for name, was in known.items()
            if stamps.get(name) == was or os.path.join(name, "").startswith(unseen)
        }
        fresh = [root + name for name in stamps if name not in stay]
        read = self._add(fresh, fresh, runner)
        gone = {self._folder + name for name in known if name not in stay} - set(read)
        self.remove(gone)
        if root != self._folder:
            moved: dict[Key, Key] = {self._folder + name: root + name for name in stay}
            self.remove({key for key in moved.values() if key in self and key not in moved})
            self._set_keys([moved.get(key, key) for key in self._keys])
        self._folder = root
        self._stamps = stay | {name: stamps[name] for name in (key[len(root) :] for key in read)}
        return Changes(len(read), len(gone), len(stay))

    def search(self, image: Source, top: int = 10) -> list[Match]:
        """The `top` nearest entries, by distance and then by key (clause SEARCH-1).

        Raises `NoContours` for a query in which the method finds nothing.
        """
        if top < 1:
            raise ValueError(f"top must be at least 1, not {top}")
        picture = load(image)
        if self._encoder is None:
            return []
        query = self._encoder.encode(picture)
        if not query.any():
            raise NoContours(f"{image if is_path(image) else 'the query'} has no contours")
        stored = self._prepared = self._prepared or self._distance(self._vectors[: len(self)])
        rows, distances = stored.nearest(query, top)
        matches = map(Match, (self._keys[row] for row in rows), distances.tolist())
        return sorted(matches, key=lambda m: (m.distance, isinstance(m.key, str), m.key))[:top]

    def save(self, target: store.Target) -> None:
        """Write the index to a path, atomically, or to a binary file."""
        if self._encoder is None:
            raise ValueError("this index has no codebook to save yet: add some images first")
        header, arrays = self._encoder.stored()
        header |= {"seed": int(self.seed), "keys": self._keys}
        header |= {"folder": self._folder, "stamps": self._stamps}
        store.write(target, "index", header, {**arrays, "vectors": self._vectors[: len(self)]})

    @classmethod
    def load(cls, source: store.Target) -> Self:
        """Read what `save` wrote, from a path or a binary file. Nothing is unpickled."""
        with store.reading(source, "index") as (header, arrays):
            encoder = Encoder.restore(header, arrays)
            self = cls(encoder.method, seed=header["seed"])
            self._encoder, self._folder, self._stamps = encoder, header["folder"], header["stamps"]
            self._set_keys(header["keys"])
            vectors = arrays["vectors"].reshape(len(self), self.method.length)
            self._vectors = np.ascontiguousarray(vectors)
        return self

    def _add(self, sources: Sequence[Source], keys: Sequence[Any], runner: Runner) -> list[Any]:
        """Store the readable images and return their keys. An error leaves the index as it was."""
        if not sources:
            return []
        first = len(self)
        if first + len(sources) > len(self._vectors):
            count = max(first + len(sources), first + first // 4)
            grown = allocate(count, self.method.length)
            grown[:first] = self._vectors[:first]
            self._vectors, self._prepared = grown, None
        encoder = self._encoder or Encoder.fit(self.method, sources, self.seed, runner)
        added: list[Any] = []
        for position, vector in readable_vectors(encoder.encode, sources, runner, "indexing"):
            self._vectors[first + len(added)] = vector
            added.append(keys[position])
        self._encoder, self._prepared = encoder, None
        for spare, key in enumerate(added, first):
            if key not in self._rows:
                self._rows[key] = len(self)
                self._keys.append(key)
            self._vectors[self._rows[key]] = self._vectors[spare]
        return added

    def _set_keys(self, keys: list[Key]) -> None:
        self._keys, self._rows = keys, {key: row for row, key in enumerate(keys)}

    def _check_same_folder(self, root: str, stamps: dict[str, Stamp]) -> None:
        """Refuse a folder that has too little in common with the one indexed to be it."""
        here = set(map(tuple, stamps.values()))
        anywhere = sum(tuple(was) in here for was in self._stamps.values())
        named = [(was, stamps[name]) for name, was in self._stamps.items() if name in stamps]
        if root == self._folder:
            found, enough = max(anywhere, len(named)), 1
        else:  # A copy has new times, but the same names and sizes.
            found, enough = (
                sum(was[0] == now[0] for was, now in named),
                (len(self._stamps) + 1) // 2,
            )
        if found < enough and anywhere < len(self._stamps):
            raise ValueError(
                f"{root} holds {found} of the {len(self._stamps)} images indexed from "
                f"{self._folder}: is it the right folder, and mounted? If so, make a new index"
            )


def _as_key(key: Any) -> Key:
    if isinstance(key, int | np.integer):
        return int(key)
    if is_path(key):
        return str(os.fspath(key))
    raise ValueError(f"a key is a string, a path or an integer, not {key!r}")


def _stamp(path: str) -> Stamp:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns]
