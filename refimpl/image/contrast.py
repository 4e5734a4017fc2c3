"""Bringing samples of any depth and range to 8 bits, without losing an outline or making one.

The *span* of some samples is the greatest less the least. To *stretch* them is to map the least to
0 and the greatest to 255.
"""

import numpy as np

from ..kernels.resampling import in_bands
from . import Array
from .outline import squared_gradient, stands_out

WHITE = 255
FAINT = 64  # A picture is faint if it spans fewer grey levels than this.
LABELS = 16  # A label mask holds numbers below this.

# Black and white in the usual kinds of sample, narrowest first. Only floats use the first.
SCALES = (0, 1), (0, 255), (-128, 127), (0, 65535), (-32768, 32767)
OPAQUE = 1, 255, 1023, 4095, 16383, 65535  # In floats, and in 8 to 16 bits.


def span(samples: Array) -> int:
    """The greatest of some integers less the least."""
    return int(samples.max()) - int(samples.min())


def rescaled(samples: Array, black: float, white: float, top: int = WHITE) -> Array:
    """``top · (v − black) / (white − black)`` for each sample, rounded half up, as ``uint8``."""

    def rescale(band: Array) -> Array:
        levels = (band.astype(np.float64) - black) * top / (white - black)
        return (levels + 0.5).astype(np.uint8)

    return in_bands(rescale, samples)


def eight_bits(samples: Array) -> Array:
    """Samples as levels: by their own scale, or stretched if that leaves them faint (GREY-1)."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype == bool:
        return samples * np.uint8(WHITE)
    low, high = _extremes(samples)
    floats = samples.dtype.kind == "f"
    # Filters leave a flat field of floats uneven in its last digits.
    flat = high - low <= (abs(high) / 2**20 if floats else 0)
    for black, white in SCALES if floats else SCALES[1:]:
        level = (white - black) / WHITE
        if black - level / 2 < low and high < white + level / 2:
            if flat or high - low >= FAINT * level or _are_levels(samples, level, high - low):
                return rescaled(samples, black, white)
            break
    return np.zeros(samples.shape, np.uint8) if flat else _stretched(samples, low, high)


def opacity(alpha: Array) -> Array:
    """An alpha channel as levels. Opaque is the white of the least depth that holds it (GREY-3)."""
    _, high = _extremes(alpha)
    opaque = next((white for white in OPAQUE if high < white + 0.5), high)
    return rescaled(np.clip(alpha.astype(np.float64), 0, opaque), 0, opaque)


def amplified(levels: Array) -> Array:
    """Levels, with a label mask or a faint drawing spread over the whole range (clause GREY-6)."""
    low, high = int(levels.min()), int(levels.max())
    if not 0 < high - low < LABELS:
        return levels
    # Noise and shading use every level of their span, and a drawing leaves gaps.
    drawn = is_like_labels(low, high) or 2 * len(np.unique(levels)) <= high - low
    if drawn and (high == 1 or stands_out(squared_gradient(levels))):
        return (levels - low) * (WHITE // (high - low))
    return levels


def blackened(levels: Array) -> Array:
    """Levels that are no mask, made black if they could pass for one (clause GREY-4)."""
    like_labels = is_like_labels(int(levels.min()), int(levels.max()))
    return np.zeros(levels.shape, np.uint8) if like_labels else levels


def is_like_labels(low: int, high: int) -> bool:
    """Whether levels from `low` to `high` could number the regions of a mask."""
    return low <= 1 and high < LABELS


def _extremes(samples: Array) -> tuple[float, float]:
    low, high = float(samples.min()), float(samples.max())
    if not np.isfinite(WHITE * (high - low)):
        raise ValueError("the image holds NaN or infinity: replace them, with np.nan_to_num")
    return low, high


def _are_levels(samples: Array, level: float, extent: float) -> bool:
    """Whether the samples are an 8-bit picture's, each multiplied by `level`."""
    if extent < level / 2 or samples.min() < 0:
        return False
    levels = samples.astype(np.float64) / level
    rounding = 1 / 8 if samples.dtype.kind == "f" else 0  # Enough for float16.
    return bool(abs(levels - np.rint(levels)).max() <= rounding)


def _stretched(samples: Array, low: float, high: float) -> Array:
    """Stretched samples; if nothing stands out they stay faint, as noise must (clause GREY-5)."""
    levels = rescaled(samples, low, high)
    channels = np.moveaxis(np.atleast_3d(levels), 2, 0)
    if any(stands_out(squared_gradient(channel)) for channel in channels):
        return levels
    return rescaled(samples, low, high, FAINT)
