"""The stored format, an ``.npz`` of plain arrays with a JSON header."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import numpy as np

from ..image import Array
from . import Path
from .writing import replacing

FORMAT = 2

Target = Path | BinaryIO
Header = dict[str, Any]
Arrays = dict[str, Array]


def write(target: Target, kind: str, header: Header, arrays: Arrays) -> None:
    """Store arrays under a header, in a path or a binary file."""
    import json

    text = json.dumps({"kind": kind, "format": FORMAT, **header})
    members: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    with ExitStack() as stack:
        if isinstance(target, str | os.PathLike):
            target = stack.enter_context(replacing(target))
        np.savez(target, **members)


@contextmanager
def reading(source: Target, kind: str) -> Iterator[tuple[Header, Arrays]]:
    """What `write` stored. Whatever the caller then finds missing is reported as damage."""
    import json

    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            source = stack.enter_context(open(source, "rb"))
        name = getattr(source, "name", "the file")
        try:
            arrays = dict(np.load(source, allow_pickle=False))
            header = json.loads(arrays.pop("header").tobytes())
            found, version = header["kind"], int(header["format"])
        except MemoryError:
            raise
        except Exception as error:  # The zip and array readers raise many kinds.
            raise ValueError(
                f"{name} is not a refimpl {kind}, or is cut short or damaged"
            ) from error
    if found != kind:
        raise ValueError(f"{name} is a refimpl {found}, where a refimpl {kind} is needed")
    if version > FORMAT:
        raise ValueError(f"{name} has format {version}, newer than {FORMAT}: upgrade refimpl")
    try:
        yield header, arrays
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{name} is damaged, or from a newer refimpl: {error!r}") from error
