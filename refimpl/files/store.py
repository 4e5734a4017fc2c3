"""The stored format, an ``.npz`` of plain arrays with a JSON header: see docs/format.md.

The modules for JSON and zip files are imported on first use, to keep the package quick to import.
"""

import math
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike

from ..image import Array
from . import Path
from .writing import replacing

FORMAT = 2
LARGEST_INTEGER = 2**53 - 1  # That a reader of JSON holds exactly, if its numbers are doubles.

Target = Path | BinaryIO
Header = dict[str, Any]
Arrays = dict[str, Array]
Shape = tuple[int | None, ...]


def write(
    target: Target, kind: str, header: Header, arrays: Mapping[str, Array | list[Array]]
) -> None:
    """Store arrays under a header, in a path or a binary file. A list is stored concatenated."""
    import json

    from .npz import write_npz

    text = json.dumps(_spelled({"kind": kind, "format": FORMAT, **header}), allow_nan=False)
    with ExitStack() as stack:
        if isinstance(target, str | os.PathLike):
            target = stack.enter_context(replacing(target))
        write_npz(target, {"header": np.frombuffer(text.encode(), np.uint8), **arrays})


class StoredFile:
    """An open file of the right `kind` and a known format, whose arrays are read on demand."""

    def __init__(self, file: BinaryIO, kind: str) -> None:
        from .npz import Npz

        self.name = getattr(file, "name", "the file")
        try:
            self._npz = Npz(file)
            self.header = _parsed(self._npz.array("header").tobytes())
            found, version = field(self.header, "kind", str), field(self.header, "format", int)
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise ValueError(
                f"{self.name} is not a refimpl {kind}, or is cut short or damaged"
            ) from error
        if found != kind:
            raise ValueError(f"{self.name} is a refimpl {found}, where a refimpl {kind} is needed")
        if version > FORMAT:
            raise ValueError(
                f"{self.name} has format {version}, newer than {FORMAT}: upgrade refimpl"
            )
        if version < 1:
            raise ValueError(f"{self.name} is damaged: there is no format {version}")

    def arrays(self, *, without: Collection[str] = ()) -> Arrays:
        """Every member but the header and those named."""
        names = (name for name in self._npz.names if name not in {"header", *without})
        return {name: _finite(name, self._npz.array(name)) for name in names}

    def blocks(self, name: str, shape: Shape, dtype: DTypeLike) -> Iterator[Array]:
        """A member's rows, a few at a time. Trust none of them until the last has come."""
        _check_layout(name, *self._npz.layout(name), shape, dtype)
        return (_finite(name, block) for block in self._npz.blocks(name))

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Report whatever is found missing or wrong within this block as damage to the file."""
        try:
            yield
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
            raise ValueError(f"{self.name} is damaged, or from a newer refimpl: {cause}") from error


@contextmanager
def opened(source: Target, kind: str) -> Iterator[StoredFile]:
    """What `write` stored, to be read a part at a time."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            source = stack.enter_context(open(source, "rb"))
        yield StoredFile(source, kind)


@contextmanager
def reading(source: Target, kind: str) -> Iterator[tuple[Header, Arrays]]:
    """All that `write` stored. Whatever the caller then finds wrong is reported as damage."""
    with opened(source, kind) as file, file.checking():
        yield file.header, file.arrays()


def field(header: Header, name: str, *types: type) -> Any:
    """A field of a header, which must be of exactly one of these types."""
    if type(header[name]) not in types:
        raise ValueError(f"{name} cannot be {header[name]!r:.40}")
    return header[name]


def member(arrays: Arrays, name: str, shape: Shape, dtype: DTypeLike = np.float32) -> Array:
    """An array that must have this type and shape, in which `None` is any size but zero."""
    _check_layout(name, arrays[name].shape, arrays[name].dtype, shape, dtype)
    return arrays[name]


def _check_layout(
    name: str, shape: Shape, dtype: DTypeLike, wanted_shape: Shape, wanted_dtype: DTypeLike
) -> None:
    fits = len(shape) == len(wanted_shape) and all(
        size != 0 if wanted is None else size == wanted
        for size, wanted in zip(shape, wanted_shape, strict=True)
    )
    if not fits or dtype != np.dtype(wanted_dtype):
        raise ValueError(f"{name} is {dtype} {shape}, not {np.dtype(wanted_dtype)} {wanted_shape}")


def _finite(name: str, array: Array) -> Array:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinity")
    return array


def _spelled(value: Any) -> Any:
    """The value, with ``{"number": text}`` for each number that strict JSON would not carry."""
    import json

    def spell(item: Any) -> Any:
        if isinstance(item, str):
            return item
        if isinstance(item, dict):
            return {name: spell(each) for name, each in item.items()}
        if isinstance(item, list | tuple):
            return [spell(each) for each in item]
        too_large = isinstance(item, int) and abs(item) > LARGEST_INTEGER
        if too_large or (isinstance(item, float) and not math.isfinite(item)):
            return {"number": json.dumps(item)}
        return item

    return spell(value)


def _parsed(text: bytes) -> Header:
    """The inverse of `_spelled`. Only format 1 may hold a bare NaN or infinity."""
    import json

    def number(item: dict[str, Any]) -> Any:
        return json.loads(item["number"]) if item.keys() == {"number"} else item

    bare: list[str] = []

    def constant(word: str) -> float:
        bare.append(word)
        return float(word)

    header = json.loads(text, object_hook=number, parse_constant=constant)
    if bare and header["format"] != 1:
        raise ValueError(f"{bare[0]} is not JSON")
    return header
