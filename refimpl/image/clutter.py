"""Cluttered scenes of known shapes, for the demo, the tests and the benchmarks."""

import numpy as np

from . import Array, draw

_TURN = np.linspace(0, 2 * np.pi, 40, endpoint=False)

# Outlines within the unit circle, as col + i·row.
OUTLINES = {
    "arrow": np.array(
        [-1 - 0.25j, 0.1 - 0.25j, 0.1 - 0.7j, 1, 0.1 + 0.7j, 0.1 + 0.25j, -1 + 0.25j]
    ),
    "cross": np.outer(1j ** np.arange(4), [1 - 0.3j, 1 + 0.3j, 0.3 + 0.3j]).ravel(),
    "disc": 0.85 * np.exp(1j * _TURN),
    "star": -1j * np.exp(1j * _TURN[::4]) * np.tile([1, 0.42], 5),
    "triangle": -1j * np.exp(2j * np.pi * np.arange(3) / 3),
}


def scene(name: str, rng: "np.random.Generator", shape: draw.Shape = (72, 96)) -> Array:
    """One of the `OUTLINES`, moved, scaled and tilted a little, among scraps, shading and noise."""
    size = min(shape)
    image = np.add.outer(*(np.linspace(0, rng.uniform(-20, 20), side) for side in shape)) + 80
    for _ in range(7):
        corner, sides = rng.uniform(0, shape), rng.uniform(0.04, 0.2, 2) * size
        image[draw.rectangle(shape, (corner[0], corner[1]), *sides)] = rng.uniform(20, 150)
    row, col = np.divide(shape, 2) + rng.uniform(-0.1, 0.1, 2) * size
    outline = OUTLINES[name] * rng.uniform(0.28, 0.4) * size * np.exp(1j * rng.uniform(-0.2, 0.2))
    vertices = list(zip(row + outline.imag, col + outline.real, strict=True))
    image[draw.polygon(shape, vertices)] = rng.uniform(180, 240)
    return rng.normal(image, 3).clip(0, 255).astype(np.uint8)


def scenes(count: int, seed: int, shape: draw.Shape = (72, 96)) -> tuple[list[Array], list[str]]:
    """So many scenes of each outline, and the name of the outline in each."""
    rng, names = np.random.default_rng(seed), list(OUTLINES) * count
    return [scene(name, rng, shape) for name in names], names
