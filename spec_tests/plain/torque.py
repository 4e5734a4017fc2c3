"""Xu et al.'s stages, a patch at a time as the specification words them.

Forces may be integers or floats, so that a single-precision port can be made of these too.
"""

import math
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

COMPASS = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]
FIELDS = ("row", "col", "height", "width", "diagonal", "torque")


def forces(d_row, d_col, halves, soft=0):
    force = np.zeros((2, *halves.shape), int)
    for r, c in np.argwhere(halves):
        down, right, weight = int(d_row[r, c]), int(d_col[r, c]), int(halves[r, c])
        length = math.sqrt(down**2 + right**2 + soft**2)
        force[:, r, c] = round(32 * weight * right / length), round(32 * weight * -down / length)
    return force


def inside(d_row, d_col, height, width, diagonal):
    u, v = (d_row + d_col, d_row - d_col) if diagonal else (d_row, d_col)
    return (abs(u) <= height // 2) & (abs(v) <= width // 2)


def arms(force, row, col, height, width, diagonal):
    """Whether each pixel with a force is in the patch, and its arm, for centres of any shape."""
    rows, cols = np.nonzero(force.any(axis=0))
    d_row, d_col = rows - np.asarray(row)[..., None], cols - np.asarray(col)[..., None]
    return inside(d_row, d_col, height, width, diagonal), d_row, d_col


def patch_sum(force, row, col, height, width, diagonal):
    held, d_row, d_col = arms(force, row, col, height, width, diagonal)
    f_row, f_col = force[:, force.any(axis=0)]
    kind = np.float32 if force.dtype == np.float32 else None
    return np.sum(held * (d_row * f_col - d_col * f_row), axis=-1, dtype=kind)


def torque_sums(force, height, width, diagonal=False):
    _, rows, cols = force.shape
    lines = [patch_sum(force, r, np.arange(cols), height, width, diagonal) for r in range(rows)]
    return np.array(lines)


@cache
def area(height, width, diagonal):
    span = np.arange(-max(height, width), max(height, width) + 1)
    return int(inside(span[:, None], span, height, width, diagonal).sum())


def normalise(sums, height, width, diagonal=False):
    return sums / (2 * 64 * area(height, width, diagonal))


def default_scales(rows, cols):
    return np.array([math.floor(min(rows, cols) * 2 ** (i / 3) / 50 + 0.5) for i in range(16)])


def odd(length):
    return 2 * math.floor(length / 2) + 1


def windows(scales, aspect, diagonal):
    turn = 2 if diagonal else 0
    stretch = 2 ** ((turn + aspect) / 4), 2 ** ((turn - aspect) / 4)
    sides = [tuple(max(3, odd(scale * factor)) for factor in stretch) for scale in scales]
    return np.array(sorted(set(sides)), int).reshape(-1, 2)


def extrema(torque, threshold=0.3, all_sizes=False):
    volume = dict(np.ndenumerate(torque))
    around = [(0, r, c) for r, c in COMPASS]
    reach = len(torque) if all_sizes else 1
    sizes = [(s, 0, 0) for s in range(-reach, reach + 1)]

    def near(p, steps):
        return [q for s, r, c in steps if (q := (p[0] + s, p[1] + r, p[2] + c)) in volume]

    def unbeaten(p):
        sign = 1 if volume[p] > 0 else -1
        rivals = near(p, around + sizes)
        return all(sign * volume[p] >= sign * volume[q] for q in rivals)

    left = {p for p in volume if abs(volume[p]) >= threshold and unbeaten(p)}
    found = []
    while left:
        plateau = [left.pop()]
        for p in plateau:
            joined = [q for q in near(p, around) if q in left and volume[q] == volume[p]]
            plateau += joined
            left -= set(joined)
        places = np.array(plateau)
        distance = ((len(places) * places - places.sum(axis=0)) ** 2).sum(axis=1)
        found += places[distance == distance.min()].tolist()
    return tuple(np.array(found, int).reshape(-1, 3).T)


def detect(force, scales=None, threshold=0.3, limit=None, all_sizes=False):
    _, rows, cols = force.shape
    scales = default_scales(rows, cols) if scales is None else scales
    scales = [scale for scale in scales if max(scale, 3) <= min(rows, cols)]
    found = set()
    for diagonal, aspect in product((False, True), (-2, -1, 0, 1, 2) if scales else ()):
        ladder = windows(scales, aspect, diagonal).tolist()
        maps = [normalise(torque_sums(force, *w, diagonal), *w, diagonal) for w in ladder]
        for step, r, c in zip(*extrema(np.array(maps), threshold, all_sizes), strict=True):
            found.add((r, c, *ladder[step], diagonal, maps[step][r, c]))
    patches = {name: np.array([patch[i] for patch in found]) for i, name in enumerate(FIELDS)}
    areas = np.array([area(*patch[2:5]) for patch in found], int)
    kept = lottery(np.rint(128 * areas * patches["torque"]), areas, limit or len(found))
    return {name: field[kept] for name, field in patches.items()}


def lottery(sums, areas, limit):
    tickets = [
        ((40503 * abs(total) + 12011 * pixels) % 65521) ** 2 * pixels
        for total, pixels in zip(sums.tolist(), areas.tolist(), strict=True)
    ]
    last = sorted(tickets)[:limit][-1:]
    return np.array([ticket <= last[0] for ticket in tickets], bool)


def away_from_zero(value):
    return int(math.copysign(math.floor(abs(value) + Fraction(1, 2)), value))


def samples(height, width, diagonal=False):
    def scales(side):
        below = max(1, min(odd(side / 2 ** (1 / 3)), side - 2))
        return below, side, max(odd(side * 2 ** (1 / 3)), side + 2)

    def offset(down, right, k):
        if diagonal:
            down, right = int(np.sign(down + right)), int(np.sign(down - right))
        least = 24 if diagonal else 16
        u = Fraction(down * k * max(height, least), 16)
        v = Fraction(right * k * max(width, least), 16)
        return map(away_from_zero, ((u + v) / 2, (u - v) / 2) if diagonal else (u, v))

    sides = list(zip(scales(height), scales(width), strict=True))
    rays = [(*offset(*d, k), *window) for window in sides for d in COMPASS for k in range(1, 16)]
    return np.array(rays + [(0, 0, *window) for window in sides])


def each_patch(patches):
    return zip(*(getattr(patches, name).tolist() for name in FIELDS[:5]), strict=True)


def aligned(force, patches, descriptors):
    result = descriptors.copy()
    for descriptor, patch in zip(result, each_patch(patches), strict=True):
        held, d_row, d_col = arms(force, *patch)
        down, right = d_row[held].sum(), d_col[held].sum()
        rays = descriptor[:360].reshape(3, 8, 15)
        shifts = [rays[:, [(d + s) % 8 for d in range(8)]].ravel().tolist() for s in range(8)]
        heading = round(math.atan2(-down, right) / (math.pi / 4)) % 8
        descriptor[:360] = shifts[heading] if down or right else max(shifts)
    return result


def describe(force, patches, align=True):
    descriptors = np.zeros((len(patches), 363))
    for values, (row, col, *window) in zip(descriptors, each_patch(patches), strict=True):
        for i, (down, right, *sides) in enumerate(samples(*window).tolist()):
            total = patch_sum(force, row + down, col + right, *sides, window[2])
            values[i] = normalise(total, *sides, window[2])
    return aligned(force, patches, descriptors) if align else descriptors
