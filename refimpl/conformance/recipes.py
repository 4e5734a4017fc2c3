"""Valid arguments for every operation, at any size, and the sizes at which each is tried.

*Real* sizes are those of the shipped methods. Most are odd, so that they fill no vector register or
tile, and between them their counts, indices and sums pass 8, 15 and 16 bits.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..coding.nearest import nearest
from ..coding.spm import unit
from ..image import Array
from ..image.edges import C, edges
from ..image.grey import grey
from ..matching.pegasos import pegasos
from ..signatures.polar import LENGTH as POLAR_LENGTH
from ..torque.forces import forces
from ..torque.maps import torque_map
from ..torque.patches import Patches, area
from ..torque.sampling import LENGTH as MST_LENGTH
from . import Values
from .allowances import SINGLE, near_tie
from .scenes import Scene, Style


class Setting(NamedTuple):
    """A recipe's sizes, the style of its image, and any arguments that are not left to chance."""

    sizes: tuple[int, ...]
    style: Style
    fixed: Values


def at(*sizes: int, style: Style = "clutter", **fixed: Any) -> Setting:
    return Setting(sizes, style, fixed)


@dataclass(frozen=True)
class Recipe:
    """Makes an operation's arguments from a scene and some sizes."""

    make: Callable[..., Values]
    small: tuple[int, ...]
    """The greatest sizes of a small case."""
    real: Sequence[Setting]
    large: Sequence[Setting]
    branches: int
    """How many times the usual number of small cases it takes to reach all its clauses."""

    def __call__(self, scene: Scene, *sizes: int) -> Values:
        return self.make(scene, *sizes)

    @property
    def size_names(self) -> list[str]:
        return list(inspect.signature(self.make).parameters)[1:]

    def small_case(self, scene: Scene) -> Values:
        return self(scene, *(scene.integer(1, most) for most in self.small))


def recipe(
    small: tuple[int, ...],
    real: Sequence[Setting],
    large: Sequence[Setting] = (),
    branches: int = 1,
) -> Callable[[Callable[..., Values]], Recipe]:
    return lambda make: Recipe(make, small, real, large, branches)


SMALL = (24, 24)
PICTURES = [
    at(225, 300),
    at(300, 197, style="speckle"),
    at(37, 1100),
    at(1061, 41, style="shapes"),
    at(299, 300, style="dim"),
]
MEGAPIXEL = [at(1031, 1100)]
WINDOWED = [
    *PICTURES,
    at(299, 300, style="rings", height=3, width=5, diagonal=False),
    at(300, 300, style="rings", height=241, width=339, diagonal=False),
    at(263, 300, style="rings", height=481, width=339, diagonal=True),
    at(641, 643, style="rings", height=641, width=641, diagonal=False),
]
HUGE_WINDOWS = [
    at(1031, 1100, height=5, width=7, diagonal=False),
    at(1031, 1100, style="rings", height=801, width=1025, diagonal=False),
    at(1031, 1100, style="rings", height=1301, width=903, diagonal=True),
]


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


def _share(scene: Scene) -> float:
    """A value of `c`. Most keep many edges, and some are not whole thousandths."""
    return scene.one_of(C, 0.05, 0.1, 0.4, 0.0, 0.2347, 0.0295, 1.0)


def _edge_options(scene: Scene) -> Values:
    return {"c": _share(scene), "thin": scene.one_of(True, False)}


def _force(scene: Scene, image: Array) -> Array:
    thin = scene.one_of(False, False, True) and scene.style != "rings"  # Rings are for huge sums.
    return forces(*edges(image, c=0.05, thin=thin))


@recipe(SMALL, PICTURES, MEGAPIXEL)
def for_edges(scene: Scene, rows: int, cols: int) -> Values:
    return {"image": scene.image(rows, cols), **_edge_options(scene)}


@recipe(SMALL, PICTURES, MEGAPIXEL, branches=2)
def for_strong_edges(scene: Scene, rows: int, cols: int) -> Values:
    d_row, d_col, _ = edges(scene.image(rows, cols))
    return {"d_row": d_row, "d_col": d_col, **_edge_options(scene)}


@recipe(SMALL, PICTURES, MEGAPIXEL)
def for_forces(scene: Scene, rows: int, cols: int) -> Values:
    found = edges(**for_edges(scene, rows, cols))
    return {**found._asdict(), "soft": scene.one_of(0, 192, 0, 7, 1000)}


@recipe(SMALL, WINDOWED, HUGE_WINDOWS)
def for_torque_sums(scene: Scene, rows: int, cols: int) -> Values:
    force = _force(scene, scene.image(rows, cols))
    return {"force": force, **scene.window(2 * max(rows, cols) + 1)}


@recipe((6, 6, 19), [at(225, 300, 481), at(37, 1100, 31), at(1061, 3, 4001), at(3, 5, 4001)])
def for_normalise(scene: Scene, rows: int, cols: int, longest: int) -> Values:
    sums = (scene.noise((rows, cols), 4000) - 2000) * scene.one_of(1, 1009, 4_000_037)
    return {"sums": sums, **scene.window(longest)}


@recipe(SMALL, WINDOWED, HUGE_WINDOWS)
def for_torque_map(scene: Scene, rows: int, cols: int) -> Values:
    return {**for_edges(scene, rows, cols), **scene.window(2 * max(rows, cols) + 1)}


@recipe((400, 400), [at(225, 300), at(300, 197), at(3000, 4000), at(70_001, 66_001)])
def for_default_scales(scene: Scene, rows: int, cols: int) -> Values:
    return {"rows": rows, "cols": cols}


@recipe((5, 400), [at(16, 240), at(16, 2400), at(301, 1200), at(67, 70_001), at(5, 20)])
def for_windows(scene: Scene, count: int, largest: int) -> Values:
    scales = scene.noise((count,), largest).tolist()
    aspect, diagonal = scene.one_of(0, 1, 2, -1, -2), scene.one_of(False, True)
    return {"scales": scales, "aspect": aspect, "diagonal": diagonal}


@recipe(
    (4, 14, 14),
    [
        at(3, 225, 300),
        at(16, 67, 131),
        at(1, 301, 299, style="shapes"),
        at(2, 263, 300, style="rings"),
        at(2, 37, 1100, style="chequers"),
        at(2, 1061, 41, style="speckle"),
    ],
    [at(2, 1031, 1100)],
)
def for_extrema(scene: Scene, steps: int, rows: int, cols: int) -> Values:
    """Torque maps, or terraces: the image's own levels, whose plateaus are huge and winding."""
    image = scene.image(rows, cols)
    if scene.one_of("torque", "terraces") == "torque":
        sides = range(3, 3 + 2 * steps, 2)
        maps = [torque_map(image, side, side, thin=False) for side in sides]
        fineness = scene.one_of(4, 256)
    else:
        maps = [np.roll(image, 3 * step, axis=1) / 128 - 1 for step in range(steps)]
        fineness = 2
    return {
        "torque": np.rint(np.array(maps) * fineness) / fineness,
        "threshold": scene.one_of(0.3, 0.5, 0.125),
        "all_sizes": scene.one_of(False, True),
    }


@recipe(
    (30, 19),
    [at(43_001, 241, limit=15_000), at(70_001, 31, limit=66_001), at(9001, 9), at(3001, 4001)],
)
def for_lottery(scene: Scene, count: int, longest: int) -> Values:
    height, width = (scene.noise((count,), longest // 2) * 2 + 1 for _ in range(2))
    areas = area(height, width, scene.noise((count,), 1))
    sums = (scene.noise((count,), 500) - 250) * areas + scene.noise((count,), 127)
    twin = np.arange(1, count, scene.one_of(9, 2))  # These tie with the patch before.
    sums[twin], areas[twin] = -sums[twin - 1], areas[twin - 1]
    limit = scene.length(count + 1)
    if scene.one_of("any limit", "some", "near the count") == "near the count":
        limit = max(1, count + scene.integer(-2, 1))
    return {"sums": sums, "areas": areas, "limit": limit}


_DEFAULTS: Values = {"scales": None, "threshold": 0.3, "c": C, "all_sizes": False}


@recipe(
    (14, 14),
    [
        at(225, 300, **_DEFAULTS, thin=False, limit=15_000),
        at(300, 197, **_DEFAULTS, thin=True, limit=None),
        at(131, 300, scales=[4, 6, 9, 14, 20], threshold=0.2, c=0.05, thin=False, limit=8000),
        at(37, 1100, style="chequers", scales=[9, 14, 30], c=C, threshold=0.2, limit=None),
        at(1061, 41, style="speckle", scales=[3, 5, 7], c=C, threshold=0.1, limit=None),
        at(263, 259, style="plain", scales=[5, 60, 230], c=C, threshold=0.2, limit=None),
        at(19, 1100, style="speckle", scales=[3, 4], c=C, threshold=0.1, limit=None),
        at(561, 563, style="rings", scales=[560], c=0.05, threshold=0.75, thin=False),
        at(67, 75, scales=None, c=0.1, threshold=0.2, all_sizes=True),
    ],
    [at(1031, 1100, style="rings", scales=[700, 820], c=0.05, threshold=0.3, thin=False)],
)
def for_mtp(scene: Scene, rows: int, cols: int) -> Values:
    scales = [scene.length(min(rows, cols) + 1) for _ in range(scene.integer(1, 4))]
    limit = scene.length(rows * cols // 8 + 1)
    return {
        **for_edges(scene, rows, cols),
        "scales": None if scene.one_of("given", "given", "default") == "default" else scales,
        "threshold": scene.one_of(0.3, 0.125, 0.2, 0.75),
        "limit": limit if scene.one_of("no limit", "limit") == "limit" else None,
        "all_sizes": scene.one_of(False, True),
    }


@recipe((12, 12), [at(121, 170), at(241, 43), at(3, 601), at(2001, 1500)])
def for_samples(scene: Scene, half_height: int, half_width: int) -> Values:
    sides = {"height": 2 * half_height - 1, "width": 2 * half_width - 1}
    return {**sides, "diagonal": scene.one_of(False, True)}


DESCRIBED = [
    at(225, 300, 401, 200, 501),
    at(67, 75, 521, 3, 151),
    at(521, 519, 19, 19, 501, style="rings"),
    at(37, 1100, 33, 33, 501, style="chequers"),
    at(1061, 41, 33, 33, 501, style="speckle"),
]
HUGE_DESCRIBED = at(1031, 1100, 33, 33, 501, style="rings")


def _patches(scene: Scene, image: Array, count: int, windows: int, longest: int) -> Patches:
    """Drawn patches. With over 100 windows, half are the detector's instead."""
    if windows <= 100:
        return scene.patches(image, count, windows, longest)
    drawn = scene.patches(image, count // 2 + 1, windows, longest)
    pairs = zip(
        drawn.columns().values(), scene.detected(image, count).columns().values(), strict=True
    )
    row, col, height, width, diagonal, torque = map(np.concatenate, pairs)
    return Patches(row, col, height, width, diagonal, torque)


@recipe(
    (*SMALL, 3, 3, 39),
    [*DESCRIBED, at(225, 300, 8209, 9, 7, style="plain", c=C, align=True)],
    [HUGE_DESCRIBED, at(225, 300, 16_411, 100, 501, align=True)],
)
def for_mst(scene: Scene, rows: int, cols: int, count: int, windows: int, longest: int) -> Values:
    given = for_edges(scene, rows, cols)
    patches = _patches(scene, given["image"], count, windows, longest)
    return {**given, "patches": patches, "align": scene.one_of(True, False)}


@recipe((*SMALL, 3, 3, 39), [*DESCRIBED, at(131, 150, 4099, 50, 41)], [HUGE_DESCRIBED])
def for_aligned(
    scene: Scene, rows: int, cols: int, count: int, windows: int, longest: int
) -> Values:
    """Half of the descriptors start with zeros, so that their shifts tie for a long way."""
    image = scene.image(rows, cols)
    patches = _patches(scene, image, count, windows, longest)
    descriptors = (scene.noise((len(patches), MST_LENGTH), 4) - 2) / 2
    descriptors[::2, : scene.one_of(0, 120, 240, 345)] = 0
    return {"force": _force(scene, image), "patches": patches, "descriptors": descriptors}


CODEBOOK = (12, 8, 6)
CODEBOOKS = [at(131, 2048, 363), at(1031, 257, 66), at(70_001, 3, 2), at(5, 70_001, 3)]
CLUSTERINGS = [
    at(701, 257, 363),
    at(4099, 2048, 17),
    at(70_001, 1, 3),
    at(33_001, 5, 2),
    at(33, 67, 128),
]
MANY_POINTS = [at(15_001, 2048, 363)]
BAGS = [at(1031, 75, 128), at(131, 257, 66), at(70_001, 2, 2)]


def _codebook(scene: Scene, count: int, words: int, dims: int) -> tuple[Array, Array]:
    """Points, every other one close to a centre, and centres, the last much like the first."""
    points, centres = np.split(scene.vectors(count + words, dims), [count])
    if words > 2:
        centres[-1, :-1] = centres[0, :-1]
    close = points[1::2]
    home = scene.noise((len(close),), words - 1)
    home[-1:] = words - 1
    close[:] = (centres[home] + np.rint(4 * close) / 16).clip(-1, 1)
    return points, centres


def _untied(points: Array, centres: Array) -> Values:
    """Only the points with one clearly nearest centre, among centres that are distinct (TOL-7)."""
    centres = centres[np.sort(np.unique(centres, axis=0, return_index=True)[1])]
    outlier = np.full((1, centres.shape[1]), 2.0)  # It is its own centre, so some point remains.
    points, centres = np.vstack([points, outlier]), np.vstack([centres, outlier])
    first, second = ((centres[nearest(points, centres, 2).T] - points) ** 2).sum(axis=2)
    clear = second - first > 2 * near_tie(points, centres, SINGLE)[:, 0]
    return {"points": points[clear], "centres": centres}


@recipe(CODEBOOK, CODEBOOKS, MANY_POINTS)
def for_nearest(scene: Scene, count: int, words: int, dims: int) -> Values:
    points, centres = _codebook(scene, count, words, dims)
    scale, neighbours = scene.one_of(1, 1024, 1 / 4096), scene.one_of(5, 1, 2, 19)
    return {"points": scale * points, "centres": scale * centres, "count": min(neighbours, words)}


@recipe(CODEBOOK, CLUSTERINGS)
def for_update_centres(scene: Scene, count: int, words: int, dims: int) -> Values:
    points = scene.vectors(count, dims)
    # The lesser of four draws crowds the first words, and leaves some of the last empty.
    return {"points": points, "words": scene.noise((4, count), words - 1).min(axis=0), "k": words}


@recipe(CODEBOOK, CLUSTERINGS)
def for_lloyd(scene: Scene, count: int, words: int, dims: int) -> Values:
    return _untied(*_codebook(scene, count, words, dims))


@recipe(CODEBOOK, CODEBOOKS, MANY_POINTS)
def for_llc(scene: Scene, count: int, words: int, dims: int) -> Values:
    points, centres = _codebook(scene, count, words, dims)
    scale = scene.one_of(1, 1, 1 / 4096)
    neighbours, regulariser = scene.one_of(5, 1, 2, 11), scene.one_of(1e-4, 0.03, 0.5)
    given = {"points": scale * points, "centres": scale * centres}
    return {**given, "neighbours": neighbours, "regulariser": regulariser}


@recipe(CODEBOOK, CODEBOOKS)
def for_llc_weights(scene: Scene, count: int, words: int, dims: int) -> Values:
    given = for_llc(scene, count, words, dims)
    neighbours = min(given.pop("neighbours"), words)
    return {**given, "words": nearest(given["points"], given["centres"], neighbours)}


@recipe(
    (12, 5, 8, 30, 30),
    [
        at(15_001, 5, 2048, 225, 300, grids=[4, 2, 1]),
        at(70_001, 1, 3, 300, 197),
        at(301, 75, 75, 3001, 40_001),
        at(1031, 3, 4099, 37, 1100, grids=[4, 2, 1]),
    ],
)
def for_spm(scene: Scene, count: int, neighbours: int, size: int, rows: int, cols: int) -> Values:
    words = (scene.noise((count, 1), size - 1) + np.arange(min(neighbours, size))) % size
    codes = {"words": words, "weights": (scene.noise(words.shape, 1024) - 256) / 512}
    row, col = scene.noise((count,), rows - 1), scene.noise((count,), cols - 1)
    grids = scene.one_of([4, 2, 1], [1], [3, 1], [1, 2, 4], [7, 5, 2, 2])
    return {**codes, "row": row, "col": col, "shape": [rows, cols], "size": size, "grids": grids}


@recipe(for_spm.small, for_spm.real)
def for_pyramid_histogram(
    scene: Scene, count: int, neighbours: int, size: int, rows: int, cols: int
) -> Values:
    given = for_spm(scene, count, neighbours, size, rows, cols)
    return {**given, "weights": abs(given["weights"])}


@recipe(
    (12, 6, 4, 100),
    [
        at(5, 86_016, 2, 23),
        at(301, 67, 259, 301),
        at(70_001, 2, 3, 301),
        at(33, 24, 5, 1031),
        at(1531, 3, 2, 70_001),
    ],
)
def for_pegasos(scene: Scene, count: int, dims: int, classes: int, steps: int) -> Values:
    """Scores are quarters and margins 10007ths, and λ grows until nothing nearly ties (TOL-10)."""
    given = {
        "vectors": np.rint(2 * scene.vectors(count, dims)) / 2,
        "labels": scene.noise((count,), classes - 1),
        "regulariser": scene.one_of(2477, 701, 5903) / 10_007 * (1 + dims // 512),
        "bias": scene.one_of(1.0, 0.5, 0.0, 2.0),
        "order": scene.noise((steps,), count - 1),
    }
    while _has_near_tie(**given):
        given["regulariser"] *= 5
    return given


def _has_near_tie(regulariser: float, **given: Any) -> bool:
    """Whether a slight change of λ tips some step's margin test. If not, it only scales ``w``."""
    lower, higher = (
        each * pegasos(regulariser=each, **given)
        for each in regulariser * np.array([0.99998, 1.00002])
    )
    return not np.allclose(lower, higher, rtol=1e-9, atol=1e-9)


@recipe(
    (12, 8, 6),
    [
        at(2, 3, 86_016),
        at(3, 102, 1575),
        at(301, 259, 24),
        at(1, 2, 70_003),
        at(70_001, 2, 2),
        at(2, 4099, 9),
    ],
    [at(2, 102, 86_016)],
)
def for_svm_scores(scene: Scene, count: int, classes: int, dims: int) -> Values:
    return {"vectors": scene.vectors(count, dims), "model": scene.vectors(classes, dims + 1)}


@recipe((12, 6), [at(9145, 24), at(259, 512), at(33, 1575), at(70_001, 3), at(2, 70_001)])
def for_intersection_distance(scene: Scene, count: int, bins: int) -> Values:
    query, *_ = stored = abs(scene.vectors(count + 1, bins))
    stored[5::7], stored[6::7] = query, 0
    return {"query": query, "stored": stored[1:]}


def _bins(scene: Scene) -> Values:
    sizes = scene.one_of((5, 7, 12), (4, 2, 3), (1, 1, 1), (8, 6, 4), (36, 33, 45), (360, 259, 270))
    return dict(zip(("orientations", "radii", "slopes"), sizes, strict=True))


OUTLINES = [*PICTURES, at(301, 299, style="rings"), at(263, 300, style="chequers")]
HUGE_OUTLINES = [at(1031, 2300, style="rings")]


@recipe(SMALL, OUTLINES, HUGE_OUTLINES)
def for_signature(scene: Scene, rows: int, cols: int) -> Values:
    found = edges(scene.image(rows, cols), c=0.05, thin=scene.one_of(False, False, True))
    return {**found._asdict(), **_bins(scene)}


@recipe(
    SMALL,
    [*OUTLINES, at(77, 9001, style="rings", c=0.1, orientations=5, radii=7, slopes=12)],
    HUGE_OUTLINES,
)
def for_dogrsa(scene: Scene, rows: int, cols: int) -> Values:
    return {"image": scene.image(rows, cols), **_bins(scene), "c": _share(scene)}


@recipe(SMALL, [at(225, 300, size=16, step=8), at(131, 197, size=48, step=6), *PICTURES[2:4]])
def for_dense_sift(scene: Scene, rows: int, cols: int) -> Values:
    step = max(scene.one_of(8, 5, 3), min(rows, cols) // 12)
    return {"image": scene.image(rows, cols), "size": scene.one_of(16, 4, 7, 12), "step": step}


@recipe(CODEBOOK, BAGS)
def for_memberships(scene: Scene, count: int, words: int, dims: int) -> Values:
    points, centres = (np.rint(64 * each) / 64 for each in _codebook(scene, count, words, dims))
    return {"points": points, "centres": centres, "fuzziness": scene.one_of(1.1, 2.0)}


@recipe(CODEBOOK, BAGS)
def for_fuzzy_cmeans(scene: Scene, count: int, words: int, dims: int) -> Values:
    """One step: a second magnifies rounding without bound where two centres nearly meet."""
    given = for_memberships(scene, count, words, dims)
    return {**given, "steps": 1, "fuzziness": scene.one_of(1.5, 2.0)}


@recipe(CODEBOOK, [at(2053, 256, 66), at(131, 1031, 33), at(70_001, 37, 2)])
def for_vlad(scene: Scene, count: int, words: int, dims: int) -> Values:
    """Values are eighths and spreads powers of two, so that the sums are exact (TOL-12)."""
    given = _untied(*(np.rint(8 * each) / 8 for each in _codebook(scene, count, words, dims)))
    return {**given, "spreads": 2.0 ** -scene.noise(given["centres"].shape, 2)}


@recipe((4,), [at(1031), at(259), at(67)], [at(70_001)])
def for_polar_distance(scene: Scene, count: int) -> Values:
    """Vectors of length one or zero. Every other is like the query, so that it is near."""
    vectors = np.rint(16 * scene.vectors(count + 1, POLAR_LENGTH))
    vectors[2::2] = np.rint(vectors[2::2] / 4) + vectors[0]
    vectors[5::7] = 0
    vectors = np.rint(1024 * unit(vectors)) / 1024
    return {"query": vectors[0], "stored": vectors[1:]}
