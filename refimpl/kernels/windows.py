"""Rectangles of pixels, upright or turned by 45°."""

from typing import Any, NamedTuple

import numpy as np

from . import Array

Pair = tuple[Any, Any]  # Rows and then columns: places, offsets or a vector's components.

# With its margin, an integral image may cover this many pixels, or this many images if more.
MOST_PIXELS, MOST_IMAGES = 1 << 23, 32


class Window(NamedTuple):
    """A rectangle with odd sides; or many, if the sides are arrays.

    The sides of a diagonal one count steps of ``row + col`` and of ``row − col``.
    """

    height: Any
    width: Any
    diagonal: Any


def reach(window: Window) -> Pair:
    """Bounds on how many rows, and how many columns, a window reaches from its centre."""
    height, width, diagonal = window
    if diagonal:
        return (height + width) // 4, (height + width) // 4
    return height // 2, width // 2


def leverage(window: Window) -> Array:
    """A bound on ``Σ (|Δrow| + |Δcol|)`` over a window's pixels, measured from its centre."""
    long = np.maximum(window.height, window.width) + 0.0
    short = np.minimum(window.height, window.width) + 0.0
    if not window.diagonal:
        return long * short * (long + short) / 4
    # The term is max(|u|, |v|), integrated here over a window a step larger, on half of its cells.
    return (short + 1) * (3 * (long + 1) ** 2 + (short + 1) ** 2) / 24


def overhang(shape: tuple[int, ...], window: Window, centre: Pair) -> Pair:
    """How many rows, and how many columns, any of these windows sticks out of the image."""
    rows, cols = (
        np.max(far + np.maximum(-place, place - (side - 1)), initial=0)
        for side, far, place in zip(shape, reach(window), centre, strict=True)
    )
    return int(rows), int(cols)


def check_margin(shape: tuple[int, ...], margin: Pair) -> None:
    """Refuse windows that stick so far out of the image that its tables would not fit in memory."""
    (rows, cols), (down, right) = shape, map(int, margin)
    limit = max(MOST_PIXELS, MOST_IMAGES * rows * cols)
    if (rows + 2 * down) * (cols + right) > limit:
        raise ValueError(
            f"a window reaches {down} rows and {right} columns out of this {rows}×{cols} image, "
            f"which with that margin passes the limit of {limit} pixels: use smaller windows"
        )
