"""Draw the README's picture: ``python tools/make_picture.py``."""

from pathlib import Path

import numpy as np

from refimpl.cli import pictures
from refimpl.image import draw
from refimpl.image.clutter import OUTLINES

SHAPE = (200, 280)


def main():
    image = np.add.outer(np.linspace(0, 25, SHAPE[0]), np.linspace(105, 125, SHAPE[1]))
    for name, centre, size, level in (
        ("star", 75 + 70j, 55, 235),
        ("disc", 205 + 55j, 36, 30),
        ("triangle", 60 + 165j, 30, 45),
        ("cross", 235 + 150j, 32, 210),
    ):
        outline = centre + size * OUTLINES[name]
        image[draw.polygon(SHAPE, list(zip(outline.imag, outline.real, strict=True)))] = level
    image[draw.polygon(SHAPE, [(110, 160), (132, 182), (172, 142), (150, 120)])] = 245
    image = (image + draw.noise(SHAPE, 0, 8)).astype(np.uint8)
    pictures.save(pictures.stages(image), str(Path(__file__).parents[1] / "docs" / "stages.png"))


if __name__ == "__main__":
    main()
