"""Writing a file so that it is replaced whole, or not at all."""

import errno
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from . import Path


def check_writable(path: Path, *, inputs: Iterable[Path] = ()) -> None:
    """Fail now, not after the long work, if `replacing` could not or should not write here."""
    if os.path.isfile(path) and os.path.realpath(path) in map(os.path.realpath, inputs):
        raise ValueError(f"{os.fspath(path)} is one of the inputs: write to another file")
    if not _is_stream(path):
        file = _open_beside(path)
        file.close()
        os.unlink(file.name)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole and on disk, and not otherwise."""
    if _is_stream(path):
        yield (whole := io.BytesIO())  # Writers seek, which a device only pretends to allow.
        with open(path, "wb") as stream:
            stream.write(whole.getbuffer())
        return
    file = _open_beside(path)
    try:
        with file:
            with suppress(FileNotFoundError):
                os.chmod(file.name, os.stat(path).st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(file.name, os.path.realpath(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        with suppress(FileNotFoundError):
            os.unlink(file.name)


def _is_stream(path: Path) -> bool:
    """Whether `path` is a device or a pipe, which a rename would destroy."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def _open_beside(path: Path) -> BinaryIO:
    try:
        if os.path.isdir(path) or not os.path.basename(path):
            raise OSError(errno.EISDIR, "is a folder: name a file")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, "is read-only")
        folder = os.path.dirname(os.path.realpath(path))
        return open(os.path.join(folder, f".refimpl-{os.urandom(6).hex()}.tmp"), "xb")
    except OSError as error:
        raise OSError(
            error.errno, f"cannot be written: {error.strerror}", os.fspath(path)
        ) from None
