"""Recipes for DoGRSA and dense SIFT."""

from ...image.edges import edges
from .. import Values
from ..scenes import Scene
from .images import PICTURES, SMALL, edge_share
from .recipe import at, recipe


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
    return {"image": scene.image(rows, cols), **_bins(scene), "c": edge_share(scene)}


@recipe(SMALL, [at(225, 300, size=16, step=8), at(131, 197, size=48, step=6), *PICTURES[2:4]])
def for_dense_sift(scene: Scene, rows: int, cols: int) -> Values:
    step = max(scene.one_of(8, 5, 3), min(rows, cols) // 12)
    return {"image": scene.image(rows, cols), "size": scene.one_of(16, 4, 7, 12), "step": step}
