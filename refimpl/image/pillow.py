"""The samples of a Pillow image as it looks, which are not always those of its array."""

from typing import Any

import numpy as np

from . import Array
from .contrast import LABELS

JPEGS = "JPEG", "MPO"  # The second is a JPEG with more pictures attached, as cameras write.
BITS, PHOTOMETRIC, ORIENTATION, SAMPLE_FORMAT = 258, 262, 274, 339  # Tags of TIFF and EXIF.
MIN_IS_WHITE, UNSIGNED, SIGNED = 0, 1, 2

# For each EXIF orientation: whether to mirror, and then how many quarter turns anticlockwise.
TURNS = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}

# Pillow widens or narrows a PNG's samples to 8 bits, but leaves its key colour as it is stored.
KEY_SCALES = {"L;2": 85, "L;4": 17, "RGB;16B": 1 / 256}


def is_pillow(picture: object) -> bool:
    """Whether this is a ``PIL.Image``, found without importing Pillow."""
    return hasattr(picture, "getbands")


def upright_samples(image: Any) -> Array:
    """A ``PIL.Image`` as a grey, RGB or RGBA array, turned by its EXIF orientation."""
    samples = _samples(image)  # First, as Pillow turns a TIFF while loading it, and drops the tag.
    if image.format in JPEGS and samples.max() < LABELS:
        samples = np.zeros_like(samples)  # A photograph of the dark, and no label mask.
    mirrored, quarters = TURNS.get(_orientation(image), (0, 0))
    return np.rot90(samples[:, ::-1] if mirrored else samples, quarters)


def _orientation(image: Any) -> int:
    try:
        return int(image.getexif().get(ORIENTATION, 1))
    except Exception:  # Damaged EXIF, which raises many kinds, leaves the pixels sound.
        return 1


def _samples(image: Any) -> Array:
    layout = image.tile[0].args if image.format == "PNG" and image.tile else ""
    key = image.info.get("transparency")
    deep = image.mode == "F" or image.mode.startswith("I")
    if key is not None and (deep or layout in KEY_SCALES):
        return _keyed(np.asarray(image), np.floor(np.multiply(key, KEY_SCALES.get(layout, 1))))
    if image.has_transparency_data:
        return np.asarray(image.convert("RGBA"))
    if deep or image.mode in ("1", "L"):
        samples = np.asarray(image)
        return _as_tagged(samples, image.tag_v2) if image.format == "TIFF" else samples
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _keyed(samples: Array, key: Array) -> Array:
    """RGBA, transparent wherever the samples equal the key colour."""
    colours = np.broadcast_to(np.atleast_3d(samples), (*samples.shape[:2], 3))
    return np.dstack([colours, (colours != key).any(axis=2) * np.uint8(255)])


def _as_tagged(samples: Array, tags: Any) -> Array:
    """A grey TIFF's samples, with the sign, depth and polarity that Pillow overlooks."""
    kind, bits = tags.get(SAMPLE_FORMAT, [UNSIGNED])[0], tags.get(BITS, [1])[0]
    if (kind, bits) == (SIGNED, 8):
        return samples.view(np.int8)
    if (kind, bits) == (UNSIGNED, 32):
        return samples.view(np.uint32)
    if bits == 12:
        return samples / 4095
    if bits > 8 and tags.get(PHOTOMETRIC) == MIN_IS_WHITE:
        return 1 - samples if samples.dtype.kind == "f" else ~samples
    return samples
