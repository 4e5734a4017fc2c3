"""A zip of ``.npy`` arrays, as NumPy writes, of which a large one need never be held whole."""

import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from ..image import Array

PIECE = 1 << 22  # Bytes read or written at once.

Layout = tuple[tuple[int, ...], np.dtype[Any]]


def write_npz(file: BinaryIO, members: Mapping[str, Array | list[Array]]) -> None:
    """Write each member in C order. A list of arrays is written as if concatenated."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            parts = member if isinstance(member, list) else [np.asarray(member)]
            first, dtype = parts[0], parts[0].dtype.newbyteorder("<")
            shape = (sum(map(len, parts)), *first.shape[1:]) if first.ndim else ()
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                layout = {"descr": dtype.str, "fortran_order": False, "shape": shape}
                npy.write_array_header_1_0(stream, layout)
                for part in parts:
                    stream.write(np.ascontiguousarray(part, dtype).ravel().view(np.uint8).data)


class Npz:
    """Reads members on demand. Any fault, such as a wrong checksum, is a `ValueError`."""

    def __init__(self, file: BinaryIO) -> None:
        with _as_value_error():
            self._archive = zipfile.ZipFile(file)
        self.names = [name.removesuffix(".npy") for name in self._archive.namelist()]

    def layout(self, name: str) -> Layout:
        """A member's shape and type."""
        with self._opened(name) as (_, shape, dtype, _):
            return shape, dtype.newbyteorder("=")

    def array(self, name: str) -> Array:
        """A whole member, in C order."""
        with self._opened(name) as (stream, shape, dtype, by_columns):
            if by_columns:
                return _read(stream, shape[::-1], dtype).T.copy()
            return _read(stream, shape, dtype)

    def blocks(self, name: str) -> Iterator[Array]:
        """A member's rows, a few at a time, in C order. The checksum is tested with the last."""
        with self._opened(name) as (stream, shape, dtype, by_columns):
            if by_columns:
                yield self.array(name)
                return
            step = max(1, PIECE // max(1, math.prod(shape[1:]) * dtype.itemsize))
            for start in range(0, shape[0], step):
                yield _read(stream, (min(step, shape[0] - start), *shape[1:]), dtype)

    @contextmanager
    def _opened(self, name: str) -> Iterator[tuple[IO[bytes], tuple[int, ...], Any, bool]]:
        if name not in self.names:
            raise KeyError(name)
        with _as_value_error(), self._archive.open(f"{name}.npy") as stream:
            npy.read_magic(stream)
            shape, by_columns, dtype = npy.read_array_header_1_0(stream)
            # So nothing is unpickled, a false shape takes no memory, and every byte is checked.
            size = self._archive.getinfo(f"{name}.npy").file_size - stream.tell()
            if dtype.kind not in "biuf" or size != math.prod(shape) * dtype.itemsize:
                raise ValueError(f"{name} is not the array of numbers that it claims to be")
            yield stream, shape, dtype, by_columns


def _read(stream: IO[bytes], shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    array = np.empty(shape, dtype)
    content = array.reshape(-1).view(np.uint8)
    for start in range(0, len(content), PIECE):
        piece = content[start : start + PIECE]
        piece.data[:] = stream.read(len(piece))
    return array.astype(dtype.newbyteorder("="), copy=False)


@contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except (MemoryError, ValueError):
        raise
    except Exception as error:  # The zip and array readers raise many kinds.
        raise ValueError(str(error) or "it is cut short") from error
