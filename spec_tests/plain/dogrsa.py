"""DoGRSA pixel by pixel, in exact fractions, from docs/spec/dogrsa.md."""

import math
from fractions import Fraction

import numpy as np

from .grey import grey
from .image import edges

HALF = Fraction(1, 2)


def edge_pixels(halves):
    """(row, col, down, right) of each edge pixel, the offsets in half pixels."""
    pixels = [(row, col) for row, col in np.ndindex(halves.shape) if halves[row, col]]
    if not pixels:
        return []
    centre = [round(Fraction(2 * sum(axis), len(pixels))) for axis in zip(*pixels, strict=True)]
    return [(row, col, 2 * row - centre[0], 2 * col - centre[1]) for row, col in pixels]


def count(counts, value, limits, weight=1):
    counts[sum(limit < value for limit in limits)] += weight * HALF
    counts[sum(limit <= value for limit in limits)] += weight * HALF


def count_angle(counts, rise, run):
    if run == 0:
        counts[0] += HALF
        counts[-1] += HALF
        return
    angles = [math.radians(180 * k / len(counts) - 90) for k in range(1, len(counts))]
    limits = [Fraction(round(65536 * math.tan(angle)), 65536) for angle in angles]
    count(counts, Fraction(rise, run), limits)


def dogrsa(image, *, orientations=5, radii=7, slopes=12, c=0.1):
    return signature(*edges(grey(image), c=c, thin=False), orientations, radii, slopes)


def signature(d_row, d_col, halves, orientations=5, radii=7, slopes=12):
    pixels = edge_pixels(halves)
    by_orientation, by_radius, by_slope = [0] * orientations, [0] * radii, [0] * slopes
    lengths = [(math.isqrt(down**2 + right**2) + 1) // 2 for _, _, down, right in pixels]
    total = max(len(pixels), 1)
    limits = [Fraction(2 * sum(lengths) * (2 * k - radii), total * radii) for k in range(1, radii)]
    for (row, col, down, right), length in zip(pixels, lengths, strict=True):
        count_angle(by_orientation, int(d_row[row, col]), int(d_col[row, col]))
        count_angle(by_slope, down, right)
        if right <= 0:
            count(by_radius, length, limits, 1 if right else HALF)
        if right >= 0:
            count(by_radius, -length, limits, 1 if right else HALF)
    return np.array([float(n / total) for n in by_orientation + by_radius + by_slope])
