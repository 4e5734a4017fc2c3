"""The pictures that properties are tried on, and the changes made to them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..image import Array, draw
from ..torque.patches import Patches

MARGIN = 8  # Plain background round an object: enough for edge detectors that blur.

Turn = list[int]  # Quarter turns anticlockwise, and then whether to mirror left to right.


def drawn(mask: Array, levels: list[int], margin: int = MARGIN) -> Array:
    """A mask in the second level, on a ground of the first."""
    return np.where(np.pad(mask, margin), levels[1], levels[0]).astype(np.uint8)


def square(side: int, levels: list[int], margin: int = MARGIN) -> Array:
    return drawn(np.ones((side, side)), levels, margin)


def disc(radius: int, levels: list[int]) -> Array:
    """A disc that just fills a square of side ``2 · radius + 1``."""
    return drawn(draw.disc((2 * radius + 1,) * 2, (radius, radius), radius + 0.5), levels)


def straight_edge(degrees: int, width: int, levels: list[int], side: int = 25) -> Array:
    """One edge across a whole image, which passes from dark to bright over `width` pixels."""
    row, col = np.indices((side, side)) - side / 2 + 0.3
    across = row * np.cos(np.radians(degrees)) + col * np.sin(np.radians(degrees))
    share = np.clip(across / width + 0.5, 0, 1) if width else across > 0
    return np.rint(levels[0] + (levels[1] - levels[0]) * share).astype(np.uint8)


def scattered_edgels(radius: int, salt: int, levels: list[int]) -> Array:
    """Short strokes, at random places and angles, with about as much edge as `disc` has."""
    side = 2 * radius + 1
    mask = np.zeros((side, side), bool)
    for row, col, down, right in draw.noise((radius // 2 + 1, 4), salt, side - 5).tolist():
        steps = np.outer(np.arange(-2, 3), [down % 3 - 1, right % 3 - 1])
        mask[row + 2 + steps[:, 0], col + 2 + steps[:, 1]] = True
    return drawn(mask, levels)


def placed(image: Array, shift: list[int], margin: int = MARGIN) -> tuple[Array, Array]:
    """Two canvases of one size, with the image on the second moved by `shift`."""
    still = np.pad(image, [(margin, margin + step) for step in shift], constant_values=image[0, 0])
    return still, np.roll(still, shift, axis=(0, 1))


def enlarged(image: Array, factor: int) -> Array:
    """A square image, resampled with Keys's cubic kernel."""
    along = (np.arange(len(image) * factor) + 0.5) / factor - 0.5
    x = abs(along.clip(1, len(image) - 2)[:, None] - np.arange(len(image))).clip(max=2)
    return _filtered(image, np.where(x < 1, (1.5 * x - 2.5) * x**2 + 1, (1 - x) * (x - 2) ** 2 / 2))


def blurred(image: Array, sigma: float) -> Array:
    """A square image, under a Gaussian."""
    places = np.arange(len(image))
    weights = np.exp(-((places[:, None] - places) ** 2) / (2 * sigma**2))
    return _filtered(image, weights / weights.sum(axis=1, keepdims=True))


def turned(image: Array, turn: Turn) -> Array:
    quarters, mirrored = turn
    return np.rot90(image, quarters)[:, :: -1 if mirrored else 1].copy()


def turned_sides(turn: Turn, height: Any, width: Any, diagonal: Any) -> tuple[Any, Any]:
    """A quarter turn swaps any window's sides, and a mirror those of a diagonal one."""
    quarters, mirrored = turn
    swap = (quarters + mirrored * np.asarray(diagonal, int)) % 2
    return np.where(swap, width, height), np.where(swap, height, width)


def turned_patches(patches: Patches, image: Array, turn: Turn) -> Patches:
    origins = turned(np.arange(image.size).reshape(image.shape), turn)
    destinations = np.argsort(origins, axis=None)
    before = (patches.row * image.shape[1] + patches.col).astype(int)
    row, col = np.unravel_index(destinations[before], origins.shape)
    height, width = turned_sides(turn, patches.height, patches.width, patches.diagonal)
    return replace(patches, row=row, col=col, height=height, width=width)


def _filtered(image: Array, weights: Array) -> Array:
    return np.rint(weights @ image @ weights.T).clip(0, 255).astype(np.uint8)
