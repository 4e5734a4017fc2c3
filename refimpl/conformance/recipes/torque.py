"""Recipes for forces, torque, the MTP detector and the MST descriptor."""

import numpy as np

from ...image import Array
from ...image.edges import C, edges
from ...torque.forces import forces
from ...torque.maps import torque_map
from ...torque.patches import Patches, area
from ...torque.sampling import LENGTH as MST_LENGTH
from .. import Values
from ..scenes import Scene
from .images import MEGAPIXEL, PICTURES, SMALL, for_edges
from .recipe import at, recipe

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


def _force(scene: Scene, image: Array) -> Array:
    thin = scene.one_of(False, False, True) and scene.style != "rings"  # Rings are for huge sums.
    return forces(*edges(image, c=0.05, thin=thin))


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
