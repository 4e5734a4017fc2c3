"""Requests that chance would miss: all values of a small domain, and those beside a boundary.

A constant with too few digits, or a quotient in single precision, is wrong only for these.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from ..coding.nearest import nearest
from ..image import Array
from ..image.draw import noise
from ..torque.forces import edge_force
from ..torque.limit import tickets
from ..torque.patches import ASPECTS, Patches
from ..torque.sampling import LENGTH
from . import Values
from .recipes.images import SAMPLE_KINDS, samples_of
from .recipes.torque import for_lottery
from .scenes import Seeded

MANY = (259, 257)  # A shape of just over 2¹⁶ pixels.


def _grey() -> Iterator[Values]:
    """Every 16-bit sample, every level under every alpha, and each kind of picture at real size."""
    level, alpha = np.indices((256, 256), np.uint8)
    yield {"picture": np.arange(2**16, dtype=np.uint16).reshape(256, 256)}
    yield {"picture": np.dstack([level, level, level, alpha])}
    yield {"picture": np.arange(513)[None] / 512}
    colours = noise((200_000, 3), 1, 255).astype(np.uint8)
    thousandths = colours @ np.array([299, 587, 114]) % 1000
    yield {"picture": colours[None, abs(thousandths - 500) <= 1]}
    figure = Seeded("grey", style="plain").image(*MANY).astype(int)
    figure[131, 127] = 0  # The least value is in one pixel, which a sample would miss.
    late = np.zeros(MANY, int)  # Its first rows say nothing of what follows.
    late[-19:] = Seeded("grey", style="clutter").image(19, MANY[1]) * 0.9
    late[-1, -1] = 255  # The greatest value is the last, which a loop over whole blocks would miss.
    for kind, levels in product(SAMPLE_KINDS, (figure, late)):
        yield {"picture": samples_of(kind, levels * kind.steps // 255)}
    pairs = [[0, 128, 0], [255, 0, 0]], [[9, 9, 9, 0], [255] * 4], [[0, 0, 0], [3, 0, 9]]
    for pair, levels in product((*pairs, [[70, 70, 70, 255], [9, 200, 9, 99]]), (figure, late)):
        yield {"picture": np.array(pair, np.uint8)[(levels > 127).astype(int)]}
    yield {"picture": np.dstack([late, 3 * late, 9 * late, 4095 - 9 * late]).astype(np.uint16)}


def _shrink() -> Iterator[Values]:
    """Sides that come to a half exactly, where a ratio in floating point falls short."""
    for size, longest, side in product(range(2, 61), repeat=3):
        if max(longest, side) < size and 2 * side * longest % (2 * size) == size:
            ratios = side * (longest / size), side / (size / longest)
            if min(ratios) < side * longest / size:
                yield {"image": noise((side, size), size, 255).astype(np.uint8), "longest": longest}
    hairline = np.full((601, 1201), 255, np.uint8)
    hairline[300, 200:900] = 0
    yield {"image": hairline, "longest": 50}


def _trim() -> Iterator[Values]:
    """On a page: a small logo, the same with a far speck or with grain; letterboxes; slabs."""
    photograph = Seeded("trim", style="clutter").image(301, 451)
    page = np.full((701, 521), 250)
    page[601:650, 301:390] = np.where(photograph[:49, :89] > photograph[:49, :89].mean(), 250, 60)
    specked = page.copy()
    specked[37, 41] = 0
    letterbox = np.pad(photograph, [(75, 76), (0, 0)])
    slabs = (np.pad(np.full((401, 411), ink), 60, constant_values=255 - ink) for ink in (40, 180))
    for image in page, specked, page - noise(page.shape, 5, 6), letterbox, letterbox.T, *slabs:
        yield {"image": image.astype(np.uint8), "longest": 300}


def _strong_edges() -> Iterator[Values]:
    """Gradients beside the threshold; the greatest last; and half of the pixels quiet, or more."""
    for m in range(3, 1000, 9):
        d_row, d_col = np.array([[[1000, m, m - 1, m - 1]], [[0, 0, 0, int((2 * m - 1) ** 0.5)]]])
        yield {"d_row": d_row, "d_col": d_col, "c": m / 1000, "thin": False}
    last = noise(MANY, 7, 400)
    last[-1, -1] = 1000
    yield {"d_row": last, "d_col": 0 * last, "c": 0.3, "thin": False}
    scattered = np.argsort(noise((300 * 450,), 2, 2**20 - 1), stable=True).reshape(300, 450)
    for quiet in scattered.size // 2, scattered.size // 2 + 1:
        d_row = np.where(scattered < quiet, 19, np.where(scattered == scattered.size - 1, 120, 20))
        yield {"d_row": d_row, "d_col": 0 * d_row, "c": 0.5, "thin": False}


def _forces() -> Iterator[Values]:
    """The gradients whose forces lie nearest to a half."""
    d_row, d_col = np.indices((1020, 1020)).reshape(2, -1) + 1
    for weight, soft in (1, 0), (2, 0), (2, 192):
        halves = np.full(d_row.shape, weight, np.uint8)
        gap = abs(edge_force(d_row, d_col, halves, soft)[0] % 1 - 0.5)
        close = np.flatnonzero(gap < 1e-4)
        down, right = (np.array([each[close], -each[close]]) for each in (d_row, d_col))
        yield {"d_row": down, "d_col": right, "halves": np.full(down.shape, weight), "soft": soft}


def _default_scales() -> Iterator[Values]:
    for side in range(1, 1101):
        yield {"rows": side, "cols": side + 1}


def _windows() -> Iterator[Values]:
    """Every scale. They are three apart in a request, so that no window hides in its neighbour."""
    for aspect, diagonal, first in product(ASPECTS, (False, True), range(3)):
        yield {"scales": list(range(first, 3300, 3)), "aspect": aspect, "diagonal": diagonal}


def _extrema() -> Iterator[Values]:
    """Plateaus that are huge, that join late or only by corners, or that all but tie."""
    row, col = np.indices((300, 301))
    comb = (col % 2 == 0) & (row >= col // 3) | (row == 299)
    snake = (row % 2 == 0) | (col == np.where(row % 4 == 1, 300, 0))
    ring = abs(np.hypot(row - 160, col - 140) - 120) < 9
    for plateau in row + col > 40, comb, snake, ring, (row + col) % 2 * (row > col // 2):
        yield {"torque": plateau[None] / 2, "threshold": 0.3, "all_sizes": False}
    ripples = 0.5 + noise((3, 19, 21), 6, 2) / 2**23
    yield {"torque": ripples, "threshold": 0.3, "all_sizes": False}


def _samples() -> Iterator[Values]:
    for height, diagonal in product(range(1, 250, 2), (False, True)):
        yield {"height": height, "width": 500 - height, "diagonal": diagonal}


def _lottery() -> Iterator[Values]:
    """Limits that part two tickets which are all but equal."""
    for longest in 41, 4001:
        given = for_lottery(Seeded("lottery"), 20_011, longest)
        ranked = np.sort(tickets(given["sums"], given["areas"]))
        gaps = np.diff(ranked) / ranked[1:].clip(1)
        yield given | {"limit": 1 + int(np.where(gaps > 0, gaps, 1).argmin())}


def _aligned() -> Iterator[Values]:
    """One edge pixel, seen along the fractions nearest to tan 22.5°, from each of its sides."""
    rise, run = np.array([(2, 5), (5, 12), (12, 29), (29, 70), (70, 169), (169, 408)]).T
    row, col = np.append(rise, run), np.append(run, rise)
    side, blank = np.full(len(row), 817), np.zeros(len(row))
    descriptors = noise((len(row), LENGTH), 3, 8) / 8
    for top, left in product((0, 408), repeat=2):
        force = np.zeros((2, 409, 409), np.int8)
        force[0, top, left] = 64
        patches = Patches(abs(top - row), abs(left - col), side, side, blank > 0, blank)
        yield {"force": force, "patches": patches, "descriptors": descriptors}


def _mst() -> Iterator[Values]:
    """Windows whose sums pass 2³¹."""
    middle, side = np.array([320, 320]), np.array([601, 801])
    patches = Patches(middle, middle, side, side, np.array([False, True]), np.zeros(2))
    image = Seeded("mst", style="rings").image(641, 643)
    yield {"image": image, "patches": patches, "align": True, "c": 0.05, "thin": False}


def _spm() -> Iterator[Values]:
    """Places beside the cells' edges, for every side of image."""
    codes = {"words": np.arange(3)[:, None], "weights": np.ones((3, 1)), "size": 3, "grids": [4, 2]}
    for side in range(1, 301):
        places = np.arange(1, 4) * side // 4
        yield codes | {"row": places, "col": places[::-1], "shape": [side, side]}


def _nearest() -> Iterator[Values]:
    """Pairs of centres that only double precision tells apart."""
    points, centres, nudges = (noise((67, 33), salt, 128) / 64 - 1 for salt in range(3))
    yield {"points": points, "centres": np.vstack([centres, centres + nudges / 2**30]), "count": 5}


def _llc() -> Iterator[Values]:
    """Points far from the origin, where an expanded square cancels."""
    points, centres = (1500 + noise((count, 363), count, 8192) / 8192 for count in (19, 33))
    yield {"points": points, "centres": centres, "neighbours": 5, "regulariser": 0.03}


def _llc_weights() -> Iterator[Values]:
    for given in _llc():
        neighbours = given.pop("neighbours")
        yield given | {"words": nearest(given["points"], given["centres"], neighbours)}


def _signature() -> Iterator[Values]:
    """Edge pixels whose gradients, and then whose places, lie almost on a bin's limit."""

    def near_limit(rise: Array, run: Array, bins: int) -> Array:
        place = np.arctan2(rise, run) / np.pi * bins + bins / 2
        return (abs(place - np.rint(place)) < 2e-3) & (run != 0)

    d_row, d_col = noise((2, 250_000), 4, 2040) - 1020
    down, right = np.indices((301, 301)) - 150
    for bins in 5, 12:
        sizes = {"orientations": bins, "radii": 7, "slopes": bins}
        rise, run = (each[None, near_limit(d_row, d_col, bins)] for each in (d_row, d_col))
        yield {"d_row": rise, "d_col": run, "halves": np.full(rise.shape, 2), **sizes}
        halves = 2 * near_limit(down, right, bins)
        yield {"d_row": halves, "d_col": halves, "halves": halves, **sizes}


SWEEPS: dict[str, Callable[[], Iterator[Values]]] = {
    "grey": _grey,
    "shrink": _shrink,
    "strong_edges": _strong_edges,
    "forces": _forces,
    "default_scales": _default_scales,
    "windows": _windows,
    "extrema": _extrema,
    "lottery": _lottery,
    "samples": _samples,
    "aligned": _aligned,
    "nearest": _nearest,
    "llc_weights": _llc_weights,
    "llc": _llc,
    "spm": _spm,
    "signature": _signature,
    "mst": _mst,
    "trim": _trim,
}
