"""Dense SIFT patch by patch and pixel by pixel, in float64, from docs/spec/sift.md."""

import itertools
import math

import numpy as np

from refimpl.image.edges import gradient


def centres(side, size, step):
    count = (side - size) // step + 1
    first = (side - size) % step // 2 + size // 2
    return [first + k * step for k in range(count)]


def descriptor(d_row, d_col, row, col, size):
    def weight(offset, cell):
        triangle = max(1 - abs(4 * offset / size - (cell - 1.5)), 0)
        return triangle * 4 / size * math.exp(-2 * offset**2 / size**2)

    pooled = np.zeros((4, 4, 8))
    for r, c in np.ndindex(d_row.shape):
        if max(abs(r - row), abs(c - col)) > size:
            continue
        up, right = -int(d_row[r, c]), int(d_col[r, c])
        direction = math.degrees(math.atan2(up, right)) / 45
        lower = math.floor(direction)
        for i, j in itertools.product(range(4), repeat=2):
            amount = math.hypot(up, right) * weight(r - row, i) * weight(c - col, j)
            pooled[i, j, lower % 8] += amount * (lower + 1 - direction)
            pooled[i, j, (lower + 1) % 8] += amount * (direction - lower)
    length = math.hypot(*pooled.flat)
    if length == 0:
        return pooled.ravel()
    clipped = np.minimum(pooled.ravel() / length, 0.2)
    return clipped / math.hypot(*clipped) * min(length / 32, 1)


def dense_sift(image, *, size=16, step=8):
    d_row, d_col = gradient(image)
    points = list(itertools.product(*(centres(side, size, step) for side in d_row.shape)))
    descriptors = np.reshape([descriptor(d_row, d_col, *p, size) for p in points], (-1, 128))
    row, col = np.array(points, int).reshape(-1, 2).T
    return descriptors, row, col
