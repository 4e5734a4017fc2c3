"""Where pictures enter the package: checks, grey conversion and shrinking."""

import numpy as np
from numpy.typing import ArrayLike

from ..kernels.resampling import area_totals, mix_channels
from . import Array
from .contrast import (
    FAINT,
    WHITE,
    amplified,
    blackened,
    eight_bits,
    opacity,
    rescaled,
    span,
)
from .outline import has_outline, squared_gradient, stands_out
from .pillow import is_pillow, upright_samples

LUMA = 299, 587, 114  # Thousandths of red, green and blue in brightness, by ITU-R BT.601.


def grey(picture: ArrayLike) -> Array:
    """Any picture as 8-bit grey levels, in which its outline shows (clauses GREY-1 to GREY-7).

    Parameters
    ----------
    picture : (rows, cols) or (rows, cols, channels) array, or a ``PIL.Image``
        Grey, RGB or RGBA, as booleans, integers or floats of any width and range.

    Returns
    -------
    (rows, cols) uint8 array
        May be `picture` itself, which is never changed.
    """
    samples = upright_samples(picture) if is_pillow(picture) else np.asarray(picture)
    _check_layout(samples)
    if samples.ndim == 3 and samples.shape[2] > 1:
        levels = _one_channel(*_colours_and_alpha(samples))
    else:
        levels = eight_bits(samples.reshape(samples.shape[:2]))
    return amplified(np.ascontiguousarray(levels))


def shrink(image: ArrayLike, longest: int = 300) -> Array:
    """Average an image down until no side exceeds `longest` (Xu et al. §4.2, SHRINK-1 to SHRINK-3).

    Each new pixel is the exact mean of the area that it covers, rounded half up.

    Returns
    -------
    (rows, cols) uint8 array
    """
    levels = grey(image)
    shape = shrunk_shape(levels, longest)
    return levels if shape == levels.shape else means(area_totals(levels, *shape), levels)


def shrunk_shape(levels: Array, longest: int) -> tuple[int, int]:
    """The rows and columns that are left when no side exceeds `longest` (clause SHRINK-1)."""
    if longest < 1:
        raise ValueError(f"longest must be at least 1 pixel, not {longest}")
    size = max(levels.shape)
    new_size = int(min(size, float(longest)))
    rows, cols = (max(1, (2 * side * new_size + size) // (2 * size)) for side in levels.shape)
    return rows, cols


def means(totals: Array, original: Array) -> Array:
    """The image of the `area_totals` of an original (clauses SHRINK-2 and SHRINK-3)."""
    levels = ((2 * totals + original.size) // (2 * original.size)).astype(np.uint8, order="C")
    # Lines much thinner than a new pixel fade, and stretching the exact means brings them back.
    if span(totals) > 0 and _has_faded(levels, original):
        restored = rescaled(totals, int(totals.min()), int(totals.max()))
        if stands_out(squared_gradient(restored)):
            return np.ascontiguousarray(restored)
    return amplified(blackened(levels))


def _has_faded(levels: Array, original: Array) -> bool:
    """Whether shrinking has left a picture of strong contrast faint, and with no outline."""
    if span(levels) >= FAINT or span(original) < 2 * FAINT:
        return False
    squared = squared_gradient(levels)
    return not has_outline(squared, int(squared.max()))


def _colours_and_alpha(samples: Array) -> tuple[Array, Array | None]:
    """Both in 8 bits. What is hidden must not sway the range of what is seen (clause GREY-3)."""
    colours = samples[..., :3]
    if samples.shape[2] == 3:
        return eight_bits(colours), None
    alpha = samples[..., 3]
    if samples.dtype == np.uint8:
        return colours, alpha
    most_opaque = np.unravel_index(alpha.argmax(), alpha.shape)
    colours = np.where(alpha[..., None] > 0, colours, colours[most_opaque])
    return eight_bits(colours), opacity(alpha)


def _one_channel(colours: Array, alpha: Array | None) -> Array:
    """Brightness, unless it hides an outline that one channel shows (GREY-2 to GREY-4, GREY-7)."""
    luma = _over_white(mix_channels(colours, LUMA), alpha)
    if span(luma) >= FAINT:
        return luma
    channels = [_over_white(colours[..., channel], alpha) for channel in range(3)]
    widest = max(channels if alpha is None else [*channels, alpha], key=span)
    if span(widest) >= max(FAINT, 3 * span(luma)):
        return widest
    is_grey = all(np.array_equal(channel, luma) for channel in channels)
    return luma if is_grey else blackened(luma)


def _over_white(levels: Array, alpha: Array | None) -> Array:
    if alpha is None:
        return levels
    darkness = (WHITE - levels) * alpha.astype(np.uint16)
    return (WHITE - (darkness + WHITE // 2) // WHITE).astype(np.uint8)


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
