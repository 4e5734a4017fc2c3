"""An index as a stored file: writing it, and reading it with every part checked."""

from collections.abc import Iterator

import numpy as np

from ..files import store
from ..image import Array
from ..matching.distances import DISTANCES
from .encoder import Encoder
from .entries import Entries, Key
from .following import Snapshot, as_stamp
from .methods import Method
from .views import Views

NO_STAMP = (-1, -1)  # For an entry that was added, and is no file of the folder.


def no_rows(method: Method) -> Array:
    """An empty table, of the type and width of this method's entries."""
    return DISTANCES[method.distance].entry(np.zeros((0, method.length), np.float32))


def write_index(
    target: store.Target, views: Views, seed: int, entries: Entries, folder: Snapshot
) -> None:
    """Store an index, without making a second copy of its rows."""
    header, arrays = views.encoder.stored()
    header |= {"seed": seed, "any_angle": views.any_angle}
    header |= {"folder": folder.root, "keys": entries.keys}
    stamps = [folder.stamps.get(str(key), NO_STAMP) for key in entries.keys]
    arrays["stamps"] = np.array(stamps, np.int64).reshape(len(stamps), 2)
    store.write(target, "index", header, {**arrays, "vectors": entries.rows.arrays()})


class IndexFile:
    """An open index of any format. Its rows and stamps are read only when they are asked for."""

    def __init__(self, file: store.StoredFile) -> None:
        self._file, header = file, file.header
        self._format_1 = header["format"] == 1
        with file.checking():
            encoder = Encoder.restore(header, file.arrays(without=["vectors", "stamps"]))
            any_angle = False if self._format_1 else store.field(header, "any_angle", bool)
            self.views = Views(encoder, any_angle)
            self.seed: int = store.field(header, "seed", int)
            self.keys: list[Key] = store.field(header, "keys", list)
            if set(map(type, self.keys)) - {str, int} or len(set(self.keys)) < len(self.keys):
                raise ValueError("its keys are not distinct strings and integers")

    def blocks(self) -> Iterator[Array]:
        """The rows, a few at a time. Trust none of them until the last has come."""
        method = self.views.encoder.method
        template = no_rows(method)
        shape = len(self.keys), template.shape[1]
        with self._file.checking():
            for block in self._file.blocks("vectors", shape, template.dtype):
                if not DISTANCES[method.distance].could_hold(block):
                    raise ValueError(f"its vectors do not suit the distance {method.distance}")
                yield block

    def folder(self) -> Snapshot:
        """The files that `Index.update` read, as they were then."""
        with self._file.checking():
            root = store.field(self._file.header, "folder", str)
            stamps = self._stamps_of_format_1(root) if self._format_1 else self._stamps()
            if not all(root and isinstance(key, str) and key.startswith(root) for key in stamps):
                raise ValueError("it has stamps of files outside its folder")
            return Snapshot(root, {str(key): as_stamp(*stamp) for key, stamp in stamps.items()})

    def _stamps(self) -> dict[Key, list[int]]:
        blocks = self._file.blocks("stamps", (len(self.keys), 2), np.int64)
        stamps = (stamp for block in blocks for stamp in block.tolist())
        pairs = zip(self.keys, stamps, strict=True)
        return {key: stamp for key, stamp in pairs if tuple(stamp) != NO_STAMP}

    def _stamps_of_format_1(self, root: str) -> dict[Key, list[int]]:
        by_name, keys = store.field(self._file.header, "stamps", dict), set(self.keys)
        return {root + name: [*map(int, by_name[name])] for name in by_name if root + name in keys}
