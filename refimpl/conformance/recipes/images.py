"""Recipes for grey conversion, shrinking, trimming and edges."""

import math
from typing import NamedTuple

import numpy as np

from ...image import Array
from ...image.edges import C, edges
from ...image.grey import grey
from .. import Values
from ..scenes import Scene
from .recipe import at, recipe

SMALL = (24, 24)
PICTURES = [
    at(225, 300),
    at(300, 197, style="speckle"),
    at(37, 1100),
    at(1061, 41, style="shapes"),
    at(299, 300, style="dim"),
]
MEGAPIXEL = [at(1031, 1100)]


class SampleKind(NamedTuple):
    """A picture's samples run from `least`, by up to `steps` steps of size `step`."""

    dtype: str
    least: float
    steps: int
    step: float = 1


_BYTES = SampleKind("u1", 0, 255)
SAMPLE_KINDS = [
    _BYTES,
    *(SampleKind("u1", least, steps) for least, steps in ((90, 40), (100, 7), (0, 2), (0, 1))),
    SampleKind("?", 0, 1),
    SampleKind("u2", 0, 65_535),
    SampleKind("u2", 0, 4095),
    SampleKind("u2", 25_700, 20, 257),
    SampleKind("f8", 0, 1024, 2**-10),
    SampleKind("f8", 0.375, 256, 2**-12),
    SampleKind("f8", 0, 1020, 0.25),
    SampleKind("f4", 0, 255, 1 / 255),
    SampleKind("f4", 0.4, 20, 1 / 255),
    SampleKind("f4", -3, 4000, 0.25),
    SampleKind("i1", -100, 200),
    SampleKind("i2", -1000, 3000),
    SampleKind("i2", -30_000, 60_000),
    SampleKind("i4", 0, 255),
    SampleKind("i4", 0, 1),
    SampleKind("i4", 70_000, 1000, 999),
]


def samples_of(kind: SampleKind, steps: Array) -> Array:
    """Real ones are such as single precision holds exactly."""
    samples = kind.least + kind.step * steps
    return samples.astype("f4" if kind.dtype == "f8" else kind.dtype).astype(kind.dtype)


@recipe((8, 9), [at(225, 300), at(301, 451), at(37, 1100), at(1061, 41)], MEGAPIXEL, branches=12)
def for_grey(scene: Scene, rows: int, cols: int) -> Values:
    """Any type and range of sample, showing a figure or only noise."""
    kind = scene.one_of(*[_BYTES] * 5, *SAMPLE_KINDS)
    channels = scene.one_of((), (3,), (4,), (1,), (3,))
    shape = (rows, cols, *channels)
    if scene.one_of("noise", "figure") == "noise":
        rise = scene.noise(shape, kind.steps)
    else:
        figure = scene.image(rows, cols).astype(int)
        planes = [figure, 255 - figure, figure // 2, np.roll(figure, 1)]
        tones = [planes[scene.integer(0, 3)] for _ in range(math.prod(channels))]
        rise = np.dstack(tones).reshape(shape) * kind.steps // 255
    return {"picture": samples_of(kind, rise)}


@recipe(
    SMALL,
    [
        at(480, 641, longest=300),
        at(1999, 333, style="speckle", longest=300),
        at(301, 300, longest=300),
        at(19, 4001),
        at(601, 701, style="plain", longest=2),
        at(2999, 2901, style="plain", longest=300),
        at(450, 601, style="dim", longest=300),
    ],
    [
        at(3000, 4000, style="rings", longest=300),
        at(4001, 4301, style="plain", longest=300),
        at(1031, 1100, style="rings", longest=3),
    ],
    branches=5,
)
def for_shrink(scene: Scene, rows: int, cols: int) -> Values:
    return {"image": scene.image(rows, cols), "longest": scene.length(max(rows, cols) + 2)}


@recipe(
    SMALL,
    [
        at(480, 641, longest=300),
        at(333, 1100, longest=96),
        at(801, 901, style="plain", longest=300),
        at(641, 701, style="chequers", longest=96),
        *PICTURES[2:],
    ],
    branches=12,
)
def for_trim(scene: Scene, rows: int, cols: int) -> Values:
    """A picture or a silhouette on a ground, which may be grainy, or missing on some sides."""
    shown = scene.image(1 + rows // 2, 1 + cols // 2)
    ground = scene.one_of(255, 0, 131)
    if scene.one_of("picture", "silhouette") == "silhouette":
        shown = np.where(shown > shown.mean(), ground, scene.integer(0, 255)).astype(np.uint8)
    margins = [[scene.integer(0, side // 3 + 1) for _ in range(2)] for side in (rows, cols)]
    image = np.pad(shown.astype(int), margins, constant_values=ground)
    image += scene.noise(image.shape, scene.one_of(0, 0, 3, 20))
    longest = scene.length(max(rows, cols) + 8)
    return {"image": grey(image.clip(0, 255).astype(np.uint8)), "longest": longest}


@recipe(SMALL, PICTURES, MEGAPIXEL)
def for_image(scene: Scene, rows: int, cols: int) -> Values:
    return {"image": scene.image(rows, cols)}


def edge_share(scene: Scene) -> float:
    """A value of `c`. Most keep many edges, and some are not whole thousandths."""
    return scene.one_of(C, 0.05, 0.1, 0.4, 0.0, 0.2347, 0.0295, 1.0)


def _edge_options(scene: Scene) -> Values:
    return {"c": edge_share(scene), "thin": scene.one_of(True, False)}


@recipe(SMALL, PICTURES, MEGAPIXEL)
def for_edges(scene: Scene, rows: int, cols: int) -> Values:
    return {"image": scene.image(rows, cols), **_edge_options(scene)}


@recipe(SMALL, PICTURES, MEGAPIXEL, branches=2)
def for_strong_edges(scene: Scene, rows: int, cols: int) -> Values:
    d_row, d_col, _ = edges(scene.image(rows, cols))
    return {"d_row": d_row, "d_col": d_col, **_edge_options(scene)}
