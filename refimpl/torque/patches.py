"""Patches and their windows: the pixels that they hold, Eq. 6, and the sizes to search."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from ..image import Array
from ..image.edges import C
from ..kernels.windows import Pair, Window
from .forces import UNIT

Sides = Any  # An odd int, or an array of them.

ASPECTS = (0, 1, 2, -1, -2)  # Height over width, as powers of √2 (Xu et al. §4.2).
COLUMNS = ("row", "col", "height", "width", "diagonal", "torque")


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
    _: KW_ONLY
    c: float = C
    thin: bool = True
    """With `c`, the parameters of the `edges` that they were found on, which `mst` uses too."""

    def __post_init__(self) -> None:
        for name, column in self.columns().items():
            object.__setattr__(self, name, np.atleast_1d(column))

    def columns(self) -> dict[str, Any]:
        """The six arrays, by name."""
        return {name: getattr(self, name) for name in COLUMNS}

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, index: Any) -> "Patches":
        return replace(self, **{name: column[index] for name, column in self.columns().items()})


def covers(window: Window, offset: Pair) -> Array:
    """Whether a window holds the pixel at this offset from its centre (TORQUE-1, TORQUE-2)."""
    down, right = offset
    u, v = (down + right, down - right) if window.diagonal else (down, right)
    return (abs(u) <= window.height // 2) & (abs(v) <= window.width // 2)


def area(height: Sides, width: Sides, diagonal: Any = False) -> Sides:
    """The number of pixels in a window, inside the image or not (clause TORQUE-4)."""
    # A diagonal window is the centre's colour of a height × width chequerboard. That colour has
    # the odd cell if it has the corners, as it does when the sides differ by a multiple of 4.
    cells = np.multiply(height, width, dtype=np.int64)
    has_corners = height % 4 == width % 4
    return np.where(diagonal, cells // 2 + has_corners, cells)


def divisor(height: Sides, width: Sides, diagonal: Any = False) -> Any:
    """Eq. 6's ``2 · area``, times `UNIT` to take the forces back to length one."""
    return 2.0 * UNIT * area(height, width, diagonal)


def normalise(sums: Any, height: Sides, width: Sides, diagonal: Any = False) -> Any:
    """``μ = τ / (2 · area)`` (Xu et al. Eq. 6, TORQUE-4)."""
    return sums / divisor(height, width, diagonal)


def nearest_odd(length: Any) -> Sides:
    """The odd integer nearest to a length; even integers go up."""
    return 2 * np.floor(length / 2).astype(np.int64) + 1


def default_scales(rows: int, cols: int) -> list[int]:
    """Integers from 1/50 to 4/5 of the shorter side, 2^(1/3) apart (Xu et al. §4.2, MTP-1).

    That side is our reading of the paper's "image size". The 16th is 0.64 of it, and a 17th, at
    0.806, would pass 4/5.
    """
    size = int(min(rows, cols))
    return [int(size * 2 ** (step / 3) / 50 + 0.5) for step in range(16)]


def fitting_scales(scales: Sequence[int] | None, rows: int, cols: int) -> list[int]:
    """These scales or the default ones, less any too large for the image (clause MTP-6)."""
    scales = default_scales(rows, cols) if scales is None else scales
    return [scale for scale in scales if max(scale, 3) <= min(rows, cols)]


def windows(scales: Sequence[int], aspect: int, diagonal: bool = False) -> Array:
    """One shape's *ladder*: its distinct ``(n, 2)`` heights and widths, smallest first (MTP-2).

    Height over width is ``√2 ^ aspect``, and a window covers about ``scale²`` pixels: so its sides
    are ``scale · 2 ^ (± aspect / 4)``. None is under 3, as a side of 1 gives no arm across it.
    """
    turn = 2 if diagonal else 0  # A diagonal side counts steps of 1/√2 pixel: 2^(2/4) as many.
    stretch = 2.0 ** (np.array([turn + int(aspect), turn - int(aspect)]) / 4)
    sides = np.maximum(3, nearest_odd(np.outer(scales, stretch)))
    return np.array(sorted(set(map(tuple, sides.tolist()))), int).reshape(-1, 2)
