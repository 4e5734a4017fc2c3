"""Where pictures enter the package: checks, grey conversion and shrinking."""

import numpy as np
from numpy.typing import ArrayLike

from ..kernels.resampling import area_totals, mix_channels
from . import Array

WHITE = 255


def grey(picture: ArrayLike) -> Array:
    """Any picture as 8-bit grey levels (clauses GREY-1 to GREY-4).

    Parameters
    ----------
    picture : (rows, cols) or (rows, cols, channels) array
        Grey, RGB or RGBA, as ``uint8``, ``uint16`` over its full range, other integers in 0..255,
        floats in 0..1, or a mask of booleans or of zeros and ones.

    Returns
    -------
    (rows, cols) uint8 array
        May be `picture` itself, which is never changed.
    """
    # As arrays, Pillow's other modes hold palette indices or other colours than they seem to.
    mode = getattr(picture, "mode", "L") if hasattr(picture, "getbands") else "L"
    if mode not in ("1", "L", "F", "RGB", "RGBA") and not mode.startswith("I"):
        raise ValueError(f"a Pillow image in mode {mode} is not RGB: use image.convert('RGBA')")
    array = np.asarray(picture)
    _check_layout(array)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim == 2 and array.dtype.kind in "iu" and array.max() == 1 and array.min() >= 0:
        array = array.astype(bool)
    levels = _eight_bits(array)
    if levels.ndim == 3:
        levels = _luma(levels)
    return _as_image(levels)


def shrink(image: ArrayLike, longest: int = 300) -> Array:
    """Average an image down until no side exceeds `longest` (Xu et al. §4.2, SHRINK-1, SHRINK-2).

    Each new pixel is the exact mean of the area that it covers, rounded half up.

    Returns
    -------
    (rows, cols) uint8 array
    """
    return _as_image(shrink_levels(grey(image), longest))


def shrink_levels(levels: Array, longest: int) -> Array:
    """`shrink`, for levels that have been through `grey` already."""
    size, longest = max(levels.shape), int(longest)
    if longest < 1:
        raise ValueError(f"longest must be at least 1 pixel, not {longest}")
    if size <= longest:
        return levels
    rows, cols = (max(1, (2 * side * longest + size) // (2 * size)) for side in levels.shape)
    means = (2 * area_totals(levels, rows, cols) + levels.size) // (2 * levels.size)
    return means.astype(np.uint8, order="C")


def _luma(colours: Array) -> Array:
    luma = mix_channels(colours[..., :3], (299, 587, 114))  # ITU-R BT.601.
    if colours.shape[2] == 4:
        luma = WHITE - ((WHITE - luma) * colours[..., 3].astype(np.uint16) + WHITE // 2) // WHITE
    return luma


def _as_image(levels: Array) -> Array:
    # Levels of only 0 and 1 would be taken for a mask by the next stage (GREY-4).
    if levels.max() <= 1:
        return np.zeros(levels.shape, np.uint8)
    return np.ascontiguousarray(levels, np.uint8)


def _check_layout(array: Array) -> None:
    if array.dtype.kind not in "biuf":
        raise ValueError(
            f"an image is an array of numbers, not of {array.dtype}: open files with read_image"
        )
    if array.size == 0:
        raise ValueError(f"the image is empty, with shape {array.shape}: give at least one pixel")
    if array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4)):
        return
    if array.ndim == 3 and array.shape[0] in (1, 3, 4):
        raise ValueError(
            f"shape {array.shape} has its channels first: use np.moveaxis(image, 0, -1)"
        )
    raise ValueError(
        f"shape {array.shape} is not one image: give (rows, cols), or (rows, cols, 3 or 4)"
    )


def _eight_bits(array: Array) -> Array:
    kind = array.dtype.kind
    if array.dtype == np.uint8:
        return array
    if kind == "b":
        return array * np.uint8(WHITE)
    if kind == "u" and array.itemsize == 2:
        return ((array + np.uint32(128)) // 257).astype(np.uint8)
    low, high = array.min(), array.max()
    if kind == "f":
        if not (np.isfinite(low) and np.isfinite(high)):
            raise ValueError("the image holds NaN or infinity: replace them, with np.nan_to_num")
        # Filters overshoot 0..1 by a rounding error, which still rounds to a level.
        if not -0.5 < WHITE * float(low) <= WHITE * float(high) < WHITE + 0.5:
            raise ValueError(
                f"a float image must lie in 0..1, not {low:g}..{high:g}: "
                "divide it by its white level, such as 255"
            )
        return np.floor(array * np.float64(WHITE) + 0.5).astype(np.uint8)
    if low < 0 or high > WHITE:
        raise ValueError(
            f"an {array.dtype} image must lie in 0..255, not {low}..{high}: "
            "rescale it, or give 16-bit levels as uint16"
        )
    return array.astype(np.uint8)
