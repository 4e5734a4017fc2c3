"""Image files. Pillow decodes them, and `grey` does the rest."""

import io
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from ..image import Array
from ..image.contrast import FAINT, span
from ..image.grey import grey
from ..image.pillow import JPEGS, is_pillow, upright_samples
from ..image.trim import find_ground, object_box
from . import Path

ImageFile = Path | BinaryIO

# Only these are decoded: for some others, Pillow starts another program.
FORMATS = "JPEG", "PNG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "JPEG2000", "TGA", "AVIF", "HEIF"
# Many of these open as a TIFF, which holds only a thumbnail.
RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".iiq", ".nef", ".nrw"),
    *(".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srw", ".x3f"),
)
REDUCTIONS = 8, 4, 2  # A JPEG decoder can divide both sides by these, and does less work for it.
JPEG_ALLOWANCE = 3  # A JPEG may have this many times Pillow's limit of pixels, as phones' do.

_LIMIT_LOCK = threading.Lock()


class UnreadableImage(ValueError):
    """A file or array that gives no picture; the message names it and the cause."""

    reader = "a worker"
    """Who failed to read it, for when another process can."""


def read_image(path: ImageFile) -> Array:
    """The first frame of an image file as it looks: upright, over white, and at full size.

    Needs Pillow (the extra ``images``).

    Parameters
    ----------
    path : a path, or an open binary file, which is read from its start and left open

    Returns
    -------
    (rows, cols) uint8 array

    Raises
    ------
    UnreadableImage
        A `ValueError`, for a file that is missing, damaged, not an image, or too large.
    """
    return read_picture(path)[1]


def read_picture(path: ImageFile) -> tuple[Array, Array]:
    """A file's samples, in colour if it has any, and their `grey`."""
    with _reading(path) as file:
        samples = _samples(file, _open(file))
        return samples, grey(samples)


def read_draft(path: ImageFile, longest: int, *, of_object: bool) -> Array:
    """`read_image`, but a large JPEG is reduced as far as leaves `longest` pixels across it.

    With `of_object`, they are left across the object that `trim` would keep.
    """
    with _reading(path) as file:
        image = _open(file)
        reduction = _reduction(max(image.size), longest) if image.format in JPEGS else 1
        if reduction == 1:
            return grey(_samples(file, image))
        draft = _reduced(image, reduction, "L")
        # A faint draft may have lost thin lines, or an outline that shows only in colour.
        if span(draft) < 2 * FAINT:
            return _reduced(_open(file), 1)
        if of_object and (ground := find_ground(draft)):
            finer = _reduction(reduction * max(draft[object_box(draft, ground)].shape), longest)
            if finer < reduction:
                return _reduced(_open(file), finer)
        return draft


def is_open_file(source: object) -> bool:
    """Whether this is a file object, as opposed to a path, an array or a Pillow image."""
    return hasattr(source, "read") and not isinstance(source, os.PathLike)


def file_behind(source: Any) -> BinaryIO | None:
    """The open file that a source is, or that a Pillow image has yet to decode."""
    if is_open_file(source):
        file: BinaryIO = source
        return file
    undecoded = is_pillow(source) and getattr(source, "tile", None) and source.tell() == 0
    return source.fp if undecoded and source.format in (*JPEGS, *FORMATS) else None


def in_memory(file: BinaryIO) -> BinaryIO:
    """A copy of a whole file under its name, which can be read twice and sent to a worker."""
    if isinstance(file, io.TextIOBase):
        raise ValueError("the file is open as text: open it with 'rb'")
    if file.seekable():
        file.seek(0)
    copy = io.BytesIO(file.read())
    copy.name = _name(file)
    return copy


@contextmanager
def _reading(source: Any) -> Iterator[BinaryIO]:
    """The file of a source, where any failure is an `UnreadableImage`."""
    import PIL  # noqa: F401  Its absence is no fault of the file's.

    try:
        if _name(source).lower().endswith(RAW_SUFFIXES):
            raise ValueError("a camera RAW file: export it as JPEG or TIFF")
        with in_memory(source) if is_open_file(source) else open(source, "rb") as file:
            yield file if file.seekable() else in_memory(file)
    except Exception as error:  # Decoders report damage with exceptions of many kinds.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise UnreadableImage(f"{_name(source)}: {cause}") from None


def _name(source: Any) -> str:
    name = getattr(source, "name", None) if is_open_file(source) else source
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else "the file"


def _open(file: BinaryIO) -> Any:
    """The Pillow image of a file, of which only the header has been read."""
    from PIL import Image, UnidentifiedImageError

    file.seek(0)
    if not (start := file.read(3)):
        raise ValueError("the file is empty")
    with _pixel_limit(JPEG_ALLOWANCE if start == b"\xff\xd8\xff" else 1) as limit:
        too_large = f"over the limit of {limit} pixels: scale it down"
        try:
            image = Image.open(file, formats=FORMATS)
        except Image.DecompressionBombError:  # Pillow itself refuses only twice as many.
            raise ValueError(too_large) from None
        except (UnidentifiedImageError, KeyError):  # This Pillow may not know the last formats.
            raise ValueError(
                "not an image, or in a format that Pillow lacks or we do not read: "
                "save it as PNG or JPEG"
            ) from None
    if image.width * image.height > limit:
        raise ValueError(f"{image.width}×{image.height} is {too_large}")
    return image


@contextmanager
def _pixel_limit(times: int = 1) -> Iterator[float]:
    """Pillow's limit, multiplied for a moment. All threads share it, hence the lock."""
    from PIL import Image

    with _LIMIT_LOCK:
        usual = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = usual and usual * times
        try:
            yield Image.MAX_IMAGE_PIXELS or np.inf
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _reduction(side: int, longest: int) -> int:
    return next((each for each in REDUCTIONS if side // each >= longest), 1)


def _reduced(image: Any, reduction: int, mode: str | None = None) -> Array:
    """A JPEG's `grey` at ``1 / reduction`` of its size, and within Pillow's own limit."""
    with _pixel_limit() as limit:
        if image.width * image.height > limit:
            reduction = max(2, reduction)
    image.draft(mode, [max(1, side // reduction) for side in image.size])
    return grey(image)


def _samples(file: BinaryIO, image: Any) -> Array:
    """An image's samples. Pillow keeps only the high bytes of 16-bit colour, which may be few."""
    plain_colour = image.mode in ("RGB", "RGBA") and "transparency" not in image.info
    deep = plain_colour and any(re.fullmatch("[RGBAX]+;16[BLN]", _layout(t)) for t in image.tile)
    samples = upright_samples(image)
    if deep and span(samples[..., :3]) <= FAINT:
        return samples.astype(np.uint16) << 8 | _low_bytes(_open(file))
    return samples


def _layout(tile: Any) -> str:
    """Pillow's name for how a tile's samples are stored, such as ``RGB;16B``."""
    return str(tile.args[0] if isinstance(tile.args, tuple) else tile.args)


def _low_bytes(image: Any) -> Array:
    """The other half of 16-bit samples, decoded as if their bytes came in the other order."""

    def swapped(tile: Any) -> Any:
        bands, _, order = _layout(tile).partition(";16")
        big_endian = order == "B" or (order == "N" and sys.byteorder == "big")
        layout = f"{bands};16{'L' if big_endian else 'B'}"
        args = (layout, *tile.args[1:]) if isinstance(tile.args, tuple) else layout
        return tile._replace(args=args)

    image.tile = [swapped(tile) for tile in image.tile]
    return upright_samples(image)
