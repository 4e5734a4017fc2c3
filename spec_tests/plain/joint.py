"""The joint signature pixel by pixel, from docs/spec/joint.md."""

import math

import numpy as np

from refimpl.image.edges import edges

from .dogrsa import edge_pixels


def dogrsa_joint(image):
    d_row, d_col, halves = edges(image, c=0.1, thin=False)
    pixels = edge_pixels(halves)
    squares = sum(down**2 + right**2 for _, _, down, right in pixels)
    counts = np.zeros((8, 8, 8))
    for row, col, down, right in pixels:
        near = np.s_[max(row - 1, 0) : row + 2, max(col - 1, 0) : col + 2]
        rise, run = int(d_row[near].sum()), int(d_col[near].sum())
        k = round(math.degrees(math.atan2(rise, run)) / 22.5) % 8
        spread = max(math.sqrt(squares / (2 * len(pixels))), 1)
        u, v = (min(max(2 * offset / spread + 3.5, 0), 7) for offset in (down, right))
        for i, j in np.ndindex(8, 8):
            share = max(1 - abs(u - i), 0) * max(1 - abs(v - j), 0)
            counts[i, j, k] += math.hypot(rise, run) * share
    roots = [
        math.sqrt(max(counts[i, j, k] - 0.9 * sum(counts[i, j]) / 8, 0))
        for i, j, k in np.ndindex(counts.shape)
    ]
    return np.array(roots) / (sum(roots) or 1)
