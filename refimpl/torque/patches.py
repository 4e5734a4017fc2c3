"""Patches and their windows: which pixels they hold, their areas, and the sizes to search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..image import Array
from .forces import UNIT

Sides = Any  # An odd int, or an array of them.
Window = tuple[int, int]  # Height and width.

ASPECTS = (0, 1, 2, -1, -2)  # Height over width, as powers of √2 (Xu et al. §4.2).


@dataclass(frozen=True, eq=False)
class Patches:
    """Patches as parallel ``(n,)`` arrays. Indexing with a mask, slice or indices picks some."""

    row: Array
    col: Array
    height: Array
    width: Array
    diagonal: Array
    """True for a 45° patch, whose sides count steps of ``row + col`` and of ``row - col``."""
    torque: Array
    """Eq. 6: positive for a bright patch and negative for a dark one."""

    def __post_init__(self) -> None:
        vars(self).update({name: np.atleast_1d(field) for name, field in vars(self).items()})

    def columns(self) -> dict[str, Array]:
        """The six arrays, by name."""
        return dict(vars(self))

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, index: Any) -> "Patches":
        return Patches(*(field[index] for field in vars(self).values()))


def check_sides(height: Sides, width: Sides) -> None:
    """Refuse a window that has no centre pixel (clause TORQUE-1)."""
    for side in map(np.asarray, (height, width)):
        wrong = side[(side < 1) | (side % 2 != 1) | (side.dtype.kind not in "iu")]
        if wrong.size:
            raise ValueError(f"a patch's sides must be odd positive integers, not {wrong[0]}")


def covers(d_row: Sides, d_col: Sides, height: int, width: int, diagonal: bool) -> Array:
    """Whether a window holds the pixel at this offset from its centre (TORQUE-1, TORQUE-2)."""
    u, v = (d_row + d_col, d_row - d_col) if diagonal else (d_row, d_col)
    return (abs(u) <= height // 2) & (abs(v) <= width // 2)


def extent(height: Sides, width: Sides, diagonal: bool) -> Array:
    """Bounds on how many rows, and how many columns, a window reaches from its centre."""
    return np.array([(height + width) // 4] * 2 if diagonal else [height // 2, width // 2])


def area(height: Sides, width: Sides, diagonal: Any) -> Sides:
    """The number of pixels in a window, inside the image or not (clause TORQUE-4)."""
    # A diagonal window is the centre's colour of a height × width chequerboard.
    corners = 1 - 2 * ((height // 2 + width // 2) % 2)
    return (height * width + corners * diagonal) // (1 + diagonal)


def leverage(height: Sides, width: Sides, diagonal: bool) -> Array:
    """A bound on ``Σ (|Δr| + |Δc|)`` over a window: its greatest sum, with forces of one."""
    long, short = np.maximum(height, width) + 0.0, np.minimum(height, width) + 0.0
    if not diagonal:
        return long * short * (long + short) / 4
    # The term is max(|u|, |v|), integrated here over a window a step larger, on half of its cells.
    return (short + 1) * (3 * (long + 1) ** 2 + (short + 1) ** 2) / 24


def normalise(sums: Any, height: Sides, width: Sides, diagonal: Any = False) -> Array:
    """``μ = τ / (2 · area)``, with forces back at length one (Xu et al. Eq. 6, TORQUE-4)."""
    return sums / (2 * UNIT * area(height, width, diagonal))


def nearest_odd(length: Any) -> Sides:
    """The odd integer nearest to a length; even integers go up."""
    return 2 * np.floor_divide(length, 2).astype(np.int64) + 1


def default_scales(rows: int, cols: int) -> list[int]:
    """Integers from 1/50 to 4/5 of the shorter side, 2^(1/3) apart (Xu et al. §4.2, MTP-1)."""
    return [int(min(rows, cols) * 2 ** (step / 3) / 50 + 0.5) for step in range(16)]


def fitting_scales(scales: Sequence[int] | None, rows: int, cols: int) -> list[int]:
    """These scales or the default ones, less any too large for the image (clause MTP-6)."""
    scales = default_scales(rows, cols) if scales is None else scales
    return [scale for scale in scales if max(scale, 3) <= min(rows, cols)]


def windows(scales: Sequence[int], aspect: int, diagonal: bool) -> Array:
    """The distinct ``(n, 2)`` heights and widths of one shape, smallest first (clause MTP-2)."""
    stretch = 2.0 ** ((np.array([aspect, -aspect]) + 2 * diagonal) / 4)
    sides = np.maximum(3, nearest_odd(np.outer(scales, stretch)))
    return np.array(sorted(set(map(tuple, sides.tolist()))), int).reshape(-1, 2)


def as_patches(patches: Patches, rows: int, cols: int) -> Patches:
    """Refuse patches that cannot have come from an image of this size, and widen their integers."""
    check_sides(patches.height, patches.width)
    if np.any(patches.row != np.rint(patches.row)) or np.any(patches.col != np.rint(patches.col)):
        raise ValueError("a patch's row and col must be whole numbers")
    inside = (patches.row >= 0) & (patches.row < rows) & (patches.col >= 0) & (patches.col < cols)
    if not inside.all() or np.any(np.maximum(patches.height, patches.width) > 4 * max(rows, cols)):
        raise ValueError(
            f"some patches are centred outside this {rows}×{cols} image, or are over four times "
            "its size: describe the image that they were detected in"
        )
    places = patches.row, patches.col, patches.height, patches.width
    row, col, height, width = (each.astype(np.int64, copy=False) for each in places)
    return Patches(row, col, height, width, patches.diagonal != 0, patches.torque)
