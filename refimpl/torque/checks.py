"""Refusing windows and patches that make no sense, or that would take too much memory."""

from dataclasses import replace

import numpy as np

from ..kernels.windows import Window, check_margin, reach
from .patches import Patches, Sides

LONGEST_SIDE = 2**31 - 1


def check_sides(height: Sides, width: Sides) -> None:
    """Refuse a window that has no centre pixel (clause TORQUE-1)."""
    for side in map(np.asarray, (height, width)):
        whole = side.dtype.kind in "iu"
        wrong = (
            side[(side < 1) | (side % 2 != 1) | (side > LONGEST_SIDE)] if whole else side.ravel()
        )
        if wrong.size:
            raise ValueError(
                f"a patch's sides must be odd positive integers below 2³¹, not {wrong[0]}"
            )


def as_window(height: int, width: int, diagonal: bool, shape: tuple[int, ...]) -> Window:
    """A checked window, cut down to the part that can meet an image of this shape."""
    check_sides(height, width)
    rows, cols = shape
    height, width = int(height), int(width)
    if diagonal:
        # With u = Δrow + Δcol and v = Δrow − Δcol, |u| and |v| differ by at most 2·min(rows, cols)
        # within the image. So neither side need be longer than the other by over twice that.
        lead = 4 * min(rows, cols)
        whole = 2 * (rows + cols) + 1
        window = Window(min(height, width + lead, whole), min(width, height + lead, whole), True)
    else:
        window = Window(min(height, 2 * rows + 1), min(width, 2 * cols + 1), False)
    check_margin(shape, reach(window))
    return window


def as_patches(patches: Patches, rows: int, cols: int) -> Patches:
    """Refuse patches that cannot have come from an image of this size, and widen their integers."""
    if len({column.shape for column in patches.columns().values()}) > 1 or patches.row.ndim > 1:
        raise ValueError("the six arrays of some patches must all have the same shape, (n,)")
    check_sides(patches.height, patches.width)
    row, col = patches.row, patches.col
    if np.any(row != np.rint(row)) or np.any(col != np.rint(col)):
        raise ValueError("a patch's row and col must be whole numbers")
    inside = (row >= 0) & (row < rows) & (col >= 0) & (col < cols)
    if not inside.all() or np.any(np.maximum(patches.height, patches.width) > 4 * max(rows, cols)):
        raise ValueError(
            f"some patches are centred outside this {rows}×{cols} image, or are over four times "
            "its size: describe the image that they were detected in"
        )
    return replace(
        patches,
        row=row.astype(np.int64),
        col=col.astype(np.int64),
        height=patches.height.astype(np.int64),
        width=patches.width.astype(np.int64),
        diagonal=patches.diagonal != 0,
    )
