"""Sobel's derivative filter."""

import numpy as np

from . import Array


def sobel(levels: Array) -> tuple[Array, Array]:
    """The int16 Sobel derivatives of 8-bit levels, down and along, repeating the border pixel."""
    rows, cols = levels.shape
    pitch = cols + 2
    padded = np.empty((rows + 3, pitch), np.int16)
    padded[1:-2, 1:-1] = levels
    padded[0], padded[-2:] = padded[1], padded[-3]
    padded[:, 0], padded[:, -1] = padded[:, 1], padded[:, -2]
    # Flat, a step right is 1 and a step down is `pitch`, so that each pass is one unbroken run.
    flat = padded.ravel()

    def derivative(across: int, along: int) -> Array:
        rise = flat[2 * across :] - flat[: -2 * across]
        pairs = rise[along:] + rise[:-along]
        smooth = pairs[along:] + pairs[:-along]  # (1, 1) twice is (1, 2, 1).
        return smooth[: rows * pitch].reshape(rows, pitch)[:, :cols].copy()

    return derivative(pitch, 1), derivative(1, pitch)
