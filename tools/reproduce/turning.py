"""Test pictures at random angles. Pillow turns them, so that no code under test does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from refimpl import read_image
from refimpl.image import Array


def turned_at_random(paths: Sequence[Any], *, silhouettes: bool) -> list[Array]:
    """Each picture at an angle of its own.

    A white silhouette gets a black frame that holds it all. A photograph keeps its frame, as when
    a camera turns, and the corners take the median level of its border.
    """
    turned = []
    for path, degrees in zip(
        paths, np.random.default_rng(0).uniform(0, 360, len(paths)), strict=True
    ):
        image = read_image(path)
        border = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
        fill = 0 if silhouettes else int(np.median(border))
        picture = Image.fromarray(image).rotate(
            degrees, Image.Resampling.BILINEAR, expand=silhouettes, fillcolor=fill
        )
        turned.append(np.asarray(picture))
    return turned
