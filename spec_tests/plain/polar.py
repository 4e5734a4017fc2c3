"""The polar signature pixel by pixel, from docs/spec/polar.md."""

import cmath
import math
from itertools import product

import numpy as np

from .dogrsa import edge_pixels
from .image import edges

HARMONICS = list(product(range(7), range(3), range(-4, 5)))


def turn(share):
    return cmath.exp(2j * math.pi * share)


def bins_round(place):
    below = math.floor(place)
    return [(number, 1 - abs(place - number)) for number in (below, below + 1)]


def dogrsa_polar(image):
    d_row, d_col, halves = edges(image, c=0.1, thin=False)
    pixels = [
        (complex(right, down), complex(d_col[row, col], d_row[row, col]))
        for row, col, down, right in edge_pixels(halves)
        if down or right
    ]
    if not pixels:
        return np.zeros(378)
    polarity = np.sign(sum(z.real * g.real + z.imag * g.imag for z, g in pixels))
    mu = sum(z * z for z, _ in pixels) / (3 * sum(abs(z) ** 2 for z, _ in pixels))
    pixels = [(z - mu * z.conjugate(), g + mu * g.conjugate()) for z, g in pixels]
    rho = math.sqrt(sum(abs(z) ** 2 for z, _ in pixels) / len(pixels))
    counts = np.zeros((16, 3, 12))
    for z, g in pixels:
        u = 16 * cmath.phase(z) / math.tau
        v = min(max(1 + (abs(z) / rho - 1) / 0.75, 0), 2)
        w = 12 * (cmath.phase(g) - cmath.phase(z)) / math.tau
        for (s, a), (r, b), (t, c) in product(*map(bins_round, (u, v, w))):
            counts[s % 16, min(r, 2), t % 12] += abs(g) ** 2 * a * b * c
    values = []
    for k, r, j in HARMONICS:
        used = np.argwhere(counts[:, r]).tolist()
        total = sum(counts[s, r, t] ** 0.5 * turn(-k * s / 16 - j * t / 12) for s, t in used)
        total *= (1 if k else 1 / 3) * {1: 0.6 * polarity, 3: 1.3 * polarity}.get(abs(j), 1)
        values += [total.real, total.imag]
    return np.array(values) / math.hypot(*values)


def polar_distance(query, stored):
    def by_sector_harmonic(values):
        return (values[0::2] + 1j * values[1::2]).reshape(7, 27)

    def distance(a, b):
        products = [(b * each).sum(axis=1).tolist() for each in (a.conj(), a)]
        tried = product(products, range(32))
        best = max(sum(p * turn(k * n / 32) for k, p in enumerate(ps)).real for ps, n in tried)
        return max(1 - best, 0)

    wanted = by_sector_harmonic(query)
    return np.array([distance(wanted, by_sector_harmonic(each)) for each in stored], float)
