"""Writing a file so that it is replaced whole, or not at all."""

import errno
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

from . import Path
from .folders import holds_image, identity


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Fail now, not after the long work, if an output cannot be written or would destroy a file.

    No output may be another output, an input, or an image under an input that is a folder.
    """
    inputs, places = list(inputs), set()
    for output in outputs:
        if _is_stream(output):
            continue
        if os.path.isfile(output) and any(_is_or_holds(given, output) for given in inputs):
            raise ValueError(f"{os.fspath(output)} is one of the inputs: write to another file")
        if (place := os.path.normcase(os.path.realpath(output))) in places:
            raise ValueError(f"{os.fspath(output)} is given for two outputs: name a file for each")
        places.add(place)
        file = _open_beside(output)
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
            _inherit(file, path)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(file.name, os.path.realpath(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        with suppress(FileNotFoundError):
            os.unlink(file.name)


def _is_or_holds(given: Path, output: Path) -> bool:
    if os.path.isdir(given):
        return holds_image(given, output)
    return os.path.exists(given) and identity(given) == identity(output)


def _inherit(file: BinaryIO, path: Path) -> None:
    """Give a new file the group, owner and permissions of `path`, as far as that is allowed."""
    if not os.path.exists(path) or os.name != "posix":
        return
    earlier = os.stat(path)
    with suppress(OSError):
        os.chown(file.fileno(), -1, earlier.st_gid)
        os.chown(file.fileno(), earlier.st_uid, -1)
    with suppress(OSError):
        os.chmod(file.fileno(), earlier.st_mode)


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
        name = os.path.join(folder, f".refimpl-{os.urandom(6).hex()}.tmp")
        # A private file's successor is private from the start, even where `chmod` is refused.
        mode = os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o666
        return open(name, "xb", opener=partial(os.open, mode=mode))
    except OSError as error:
        raise OSError(
            error.errno, f"cannot be written: {error.strerror}", os.fspath(path)
        ) from None
