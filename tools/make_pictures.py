"""Draw the figures of the README and docs/papers.md: ``python tools/make_pictures.py``."""

import contextlib
import re
from pathlib import Path

import numpy as np

from refimpl.cli import pictures
from refimpl.image import draw
from refimpl.image.clutter import OUTLINES

DOCS = Path(__file__).parents[1] / "docs"
SHAPE = (200, 280)


def draw_stages():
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
    pictures.save(pictures.stages(image), str(DOCS / "stages.png"))


def draw_papers():
    blocks = re.findall(r"(?s)```python\n(.*?)```", (DOCS / "papers.md").read_text())
    with contextlib.chdir(DOCS / "papers"):
        exec("".join(blocks), {})


if __name__ == "__main__":
    draw_stages()
    draw_papers()
