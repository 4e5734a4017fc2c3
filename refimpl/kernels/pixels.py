"""Working on just the pixels of a mask."""

import numpy as np

from . import Array


def pixel_coordinates(shape: tuple[int, ...]) -> tuple[Array, Array]:
    """``(rows, 1)`` and ``(1, cols)`` coordinates, in integers that hold 256 times any of them."""
    row, col = np.indices(shape, np.int32 if max(shape) < 2**23 else np.int64, sparse=True)
    return row, col


class Pixels:
    """The true pixels of a ``(rows, cols)`` mask, in raster order."""

    def __init__(self, mask: Array) -> None:
        self.shape = mask.shape
        self._flat = np.flatnonzero(mask)

    def __len__(self) -> int:
        return len(self._flat)

    def places(self) -> tuple[Array, Array]:
        """Their rows and columns: ``np.nonzero(mask)``."""
        flat = self._flat.astype(np.int32 if self.shape[0] * self.shape[1] < 2**30 else np.int64)
        row = flat // self.shape[1]
        return row, flat - row * self.shape[1]

    def pick(self, plane: Array) -> Array:
        """Their values in a plane: ``plane[mask]``."""
        return plane.take(self._flat, mode="wrap")  # None wraps; this checks fastest.

    def paint(self, values: Array) -> Array:
        """A plane with these values at them, and zeros elsewhere."""
        plane = np.zeros(self.shape, values.dtype)
        plane.ravel()[self._flat] = values
        return plane
