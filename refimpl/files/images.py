"""Image files. Pillow decodes them, and `grey` does the rest."""

import os
from typing import Any, BinaryIO

import numpy as np

from ..image import Array
from ..image.grey import grey
from . import Path


class UnreadableImage(ValueError):
    """A file or array that gives no picture; the message names it and the cause."""


def read_image(path: Path) -> Array:
    """The first frame of an image file as it looks: upright, over white, and at full size.

    Needs Pillow (the extra ``images``).

    Returns
    -------
    (rows, cols) uint8 array

    Raises
    ------
    UnreadableImage
        A `ValueError`, for a file that is missing, damaged, not an image, or too large.
    """
    return read_picture(path)[1]


def read_picture(path: Path) -> tuple[Array, Array]:
    """A file's samples, in colour if it has any, and their `grey`."""
    from PIL import UnidentifiedImageError

    try:
        with open(path, "rb") as file:
            picture = _decode(file)
        return picture, grey(picture)
    except UnidentifiedImageError:
        cause = "not an image, or in a format that Pillow lacks: save it as PNG or JPEG"
        cause = cause if os.path.getsize(path) else "the file is empty"
    except Exception as error:  # Decoders report damage with exceptions of many kinds.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    raise UnreadableImage(f"{os.fspath(path)}: {cause}")


def _decode(file: BinaryIO) -> Array:
    from PIL import Image, ImageOps

    image: Any = Image.open(file)
    limit = Image.MAX_IMAGE_PIXELS
    if limit and image.width * image.height > limit:  # Pillow itself refuses only twice as many.
        raise ValueError(f"{image.width}×{image.height} is over the limit of {limit} pixels")
    layout = image.tile[0].args if image.format == "PNG" else None
    ImageOps.exif_transpose(image, in_place=True)
    key = image.info.get("transparency")
    if image.mode.startswith("I") or (key is not None and layout in ("L;2", "L;4", "RGB;16B")):
        # Pillow's conversions clip deep samples, and compare these key colours unscaled.
        pixels = np.array(image)
        if image.mode == "I" and (image.format == "PPM" or 255 < pixels.max() < 1 << 16):
            pixels = pixels.clip(0).astype(np.uint16)
        if key is not None:
            key = np.array(key) * {"L;2": 85, "L;4": 17}.get(layout or "", 1)
            hidden = (pixels == key >> 8).all(axis=2) if pixels.ndim == 3 else pixels == key
            pixels[hidden] = np.iinfo(pixels.dtype).max
        return pixels
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode not in ("1", "L", "F", "RGB"):
        image = image.convert("RGB")
    return np.array(image)
