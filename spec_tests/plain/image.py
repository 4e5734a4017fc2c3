"""Grey conversion, shrinking and edges, pixel by pixel as the specification words them."""

import math
from fractions import Fraction

import numpy as np


def grey(picture):
    samples = picture.reshape(*picture.shape[:2], -1)
    integers = picture.dtype.kind in "iu"
    mask = integers and samples.shape[2] == 1 and set(samples.ravel().tolist()) <= {0, 1}

    def eight_bits(v):
        if mask or picture.dtype == bool:
            return 255 * v
        if picture.dtype == np.uint16:
            return (v + 128) // 257
        return v if integers else math.floor(255 * v + 0.5)

    def level(pixel):
        if len(pixel) == 1:
            return pixel[0]
        red, green, blue, alpha = [*pixel, 255][:4]
        luma = (299 * red + 587 * green + 114 * blue + 500) // 1000
        return 255 - ((255 - luma) * alpha + 127) // 255

    return _image([[level([*map(eight_bits, p)]) for p in line] for line in samples.tolist()])


def shrink(image, longest=300):
    rows, cols = image.shape
    size = max(rows, cols)
    if size <= longest:
        return image

    def spans(side):
        count = max(1, math.floor(Fraction(side * longest, size) + Fraction(1, 2)))
        ends = [Fraction(i * side, count) for i in range(count + 1)]
        return [
            [(k, min(b, k + 1) - max(a, k)) for k in range(math.floor(a), math.ceil(b))]
            for a, b in zip(ends, ends[1:], strict=False)  # noqa: RUF007
        ]

    def mean(down, across):
        covered = [(int(image[r, c]), p * q) for r, p in down for c, q in across]
        exact = Fraction(sum(v * share for v, share in covered), sum(share for _, share in covered))
        return math.floor(exact + Fraction(1, 2))

    return _image([[mean(down, across) for across in spans(cols)] for down in spans(rows)])


def _image(levels):
    levels = np.array(levels, np.uint8)
    return levels if levels.max() > 1 else 0 * levels


def gradient(image):
    rows, cols = image.shape
    levels = image.tolist()

    def at(r, c):
        return levels[min(max(r, 0), rows - 1)][min(max(c, 0), cols - 1)]

    d_row, d_col = np.zeros((2, rows, cols), int)
    taps = ((-1, 1), (0, 2), (1, 1))
    for r, c in np.ndindex(rows, cols):
        d_row[r, c] = sum(w * (at(r + 1, c + k) - at(r - 1, c + k)) for k, w in taps)
        d_col[r, c] = sum(w * (at(r + k, c + 1) - at(r + k, c - 1)) for k, w in taps)
    return d_row, d_col


def strong_edges(d_row, d_col, c=0.15, thin=False):
    squared = {p: int(d_row[p]) ** 2 + int(d_col[p]) ** 2 for p in np.ndindex(d_row.shape)}
    largest, m = max(squared.values()), math.floor(1000 * c + 0.5)

    def crest(r, k, down, right):
        others = [squared.get((r + s * down, k + s * right), 0) for s in (-1, 1)]
        return 0 if max(others) > squared[r, k] else sum(o < squared[r, k] for o in others)

    halves = np.zeros(d_row.shape, np.uint8)
    for p, value in squared.items():
        if largest >= 60**2 and value > 0 and 1000**2 * value >= m**2 * largest:
            vertical = crest(*p, 1, 0) if abs(d_row[p]) >= abs(d_col[p]) else 0
            horizontal = crest(*p, 0, 1) if abs(d_col[p]) >= abs(d_row[p]) else 0
            halves[p] = max(vertical, horizontal) if thin else 2
    return halves


def edges(image, c=0.15, thin=False):
    d_row, d_col = gradient(image)
    return d_row, d_col, strong_edges(d_row, d_col, c, thin)
