"""Arguments for every operation, made from a few small integers or from a user's picture.

Hypothesis supplies the integers, so that it shrinks a scene's parameters and not its pixels.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..coding.nearest import nearest
from ..image import Array, draw
from ..image.edges import C, edges
from ..image.grey import grey, shrink
from ..torque.descriptor import mst
from ..torque.detector import mtp
from ..torque.forces import forces
from ..torque.maps import torque_map, torque_sums
from ..torque.patches import Patches, area
from . import Values


class Scene:
    """Makes arguments. Each method that returns `Values` serves the operations that name it.

    Parameters
    ----------
    integer : gives a number from its first argument to its second; low means simple
    """

    def __init__(self, integer: Callable[[int, int], int]) -> None:
        self.integer = integer

    def one_of(self, *options: Any) -> Any:
        return options[self.integer(0, len(options) - 1)]

    def noise(self, shape: tuple[int, ...], top: int) -> Array:
        return draw.noise(shape, self.integer(0, 999), top)

    def image(self, longest: int = 24) -> Array:
        """Up to three rectangles, discs and triangles, which may cross the border, and grain."""
        shape = self.integer(1, longest), self.integer(1, longest)
        image = np.full(shape, self.one_of(0, 255, 90))
        for _ in range(self.integer(1, 3)):
            image[self.mask(shape)] = self.one_of(255, 0, 140, 104)
        if grain := self.one_of(0, 0, 9, 120):
            image += self.noise(shape, grain) - grain // 2
        return grey(image.clip(0, 255))

    def mask(self, shape: draw.Shape) -> Array:
        def point() -> draw.Point:
            return self.integer(0, shape[0] - 1), self.integer(0, shape[1] - 1)

        kind = self.integer(0, 2)
        if kind == 0:
            return draw.rectangle(shape, point(), *(self.integer(1, side) for side in shape))
        if kind == 1:
            return draw.disc(shape, point(), self.integer(1, max(1, min(shape) // 2)))
        return draw.polygon(shape, [point(), point(), point()])

    def picture(self) -> Array:
        shape = (self.integer(1, 4), self.integer(1, 5), *self.one_of((), (3,), (4,)))
        dtype, top = self.one_of(("u1", 255), ("u2", 65535), ("f8", 1024), ("?", 1), ("i4", 1))
        return (self.noise(shape, top) / (top if dtype == "f8" else 1)).astype(dtype)

    def window(self) -> Values:
        height, width = (2 * self.integer(0, 9) + 1 for _ in "hw")
        return {"height": height, "width": width, "diagonal": self.one_of(False, True)}

    def patches(self, image: Array) -> Patches:
        rows, cols = image.shape
        each = [
            (self.integer(0, rows - 1), self.integer(0, cols - 1), *self.window().values())
            for _ in range(self.integer(1, 3))
        ]
        row, col, height, width, diagonal = np.transpose(each)
        sides = (np.minimum(side, 2 * max(rows, cols) + 1) for side in (height, width))
        return Patches(row, col, next(sides), next(sides), diagonal > 0, np.zeros(len(row)))

    def vectors(self, count: int, dims: int) -> Array:
        """Multiples of 1/64, exact in any precision; sometimes so coarse that many tie."""
        top = self.one_of(2, 128)
        return (self.noise((count, dims), top) - top // 2) * 2 / top

    def scales(self) -> Any:
        return [self.integer(1, 12) for _ in range(self.integer(1, 3))]

    def for_grey(self) -> Values:
        return {"picture": self.picture()}

    def for_shrink(self) -> Values:
        return {"image": self.image(), "longest": self.integer(1, 20)}

    def for_image(self) -> Values:
        return {"image": self.image()}

    def for_edges(self) -> Values:
        c, thin = self.one_of(C, 0.1, 0.5, 0.0, 1.0), self.one_of(False, True)
        return {"image": self.image(), "c": c, "thin": thin}

    def for_strong_edges(self) -> Values:
        given = self.for_edges()
        d_row, d_col, _ = edges(given.pop("image"))
        return {"d_row": d_row, "d_col": d_col, **given}

    def for_forces(self) -> Values:
        return {**edges(**self.for_edges())._asdict(), "soft": self.one_of(0, 192)}

    def for_torque_sums(self) -> Values:
        return {"force": forces(*edges(self.image())), **self.window()}

    def for_normalise(self) -> Values:
        given = self.for_torque_sums()
        return {"sums": torque_sums(**given), **{k: v for k, v in given.items() if k != "force"}}

    def for_torque_map(self) -> Values:
        return {"image": self.image(), **self.window()}

    def for_default_scales(self) -> Values:
        return {"rows": self.integer(1, 4000), "cols": self.integer(1, 4000)}

    def for_windows(self) -> Values:
        scales = [self.integer(0, 400) for _ in range(self.integer(1, 5))]
        aspect, diagonal = self.one_of(0, 1, 2, -1, -2), self.one_of(False, True)
        return {"scales": scales, "aspect": aspect, "diagonal": diagonal}

    def for_extrema(self) -> Values:
        image, steps = self.image(14), self.one_of(2, 4096)
        maps = [torque_map(image, 3 + 2 * i, 3 + 2 * i) for i in range(self.integer(1, 3))]
        torque = np.rint(np.array(maps) * steps) / steps
        return {"torque": torque, "threshold": self.one_of(0.3, 0.5)}

    def for_lottery(self) -> Values:
        patches = mtp(self.image(14), scales=self.scales())
        areas = area(patches.height, patches.width, patches.diagonal)
        sums = np.rint(128 * areas * patches.torque).astype(int)
        return {"sums": sums, "areas": areas, "limit": self.integer(1, max(1, len(sums)))}

    def for_mtp(self) -> Values:
        threshold, limit = self.one_of(0.3, 0.75), self.one_of(None, None, None, 9)
        image = self.image(14)
        return {"image": image, "scales": self.scales(), "threshold": threshold, "limit": limit}

    def for_mst(self) -> Values:
        image = self.image()
        return {"image": image, "patches": self.patches(image), "align": self.one_of(True, False)}

    def for_aligned(self) -> Values:
        image = self.image()
        patches = self.patches(image)
        upright = np.rint(mst(image, patches, align=False) * 256) / 256
        return {"force": forces(*edges(image)), "patches": patches, "descriptors": upright}

    def for_codebook(self) -> Values:
        count, words, dims = self.integer(1, 12), self.integer(1, 8), self.integer(1, 6)
        both = self.vectors(count + words, dims)
        return {"points": both[:count], "centres": both[count:]}

    def for_nearest(self) -> Values:
        given = self.for_codebook()
        return {**given, "count": self.integer(1, min(5, len(given["centres"])))}

    def for_lloyd(self) -> Values:
        """Only points with one clearly nearest centre, as the centres themselves are."""
        points, centres = self.for_codebook().values()
        centres = np.unique(centres, axis=0)
        points = np.vstack([centres[:1], points])
        squared = np.sort(((points[:, None] - centres) ** 2).sum(axis=2))
        clear = (squared[:, 1:2] > 1.01 * squared[:, :1]).all(axis=1)
        return {"points": points[clear], "centres": centres}

    def for_update_centres(self) -> Values:
        points, centres = self.for_codebook().values()
        return {"points": points, "words": nearest(points, centres)[:, 0], "k": len(centres)}

    def for_llc(self) -> Values:
        neighbours, regulariser = self.one_of(5, 1, 2), self.one_of(1e-4, 0.03)
        return {**self.for_codebook(), "neighbours": neighbours, "regulariser": regulariser}

    def for_llc_weights(self) -> Values:
        given = self.for_nearest()
        words = nearest(given["points"], given["centres"], given.pop("count"))
        return {**given, "words": words, "regulariser": self.one_of(1e-4, 0.03)}

    def for_spm(self) -> Values:
        given = self.for_nearest()
        words, shape = nearest(**given), [self.integer(1, 30), self.integer(1, 30)]
        row, col = (self.noise((len(words),), side - 1) for side in shape)
        codes = {"words": words, "weights": (self.noise(words.shape, 64) - 16) / 64}
        layout = {"size": len(given["centres"]), "grids": self.one_of([4, 2, 1], [1], [3, 1])}
        return {**codes, "row": row, "col": col, "shape": shape, **layout}

    def for_pyramid_histogram(self) -> Values:
        given = self.for_spm()
        return {**given, "weights": abs(given["weights"])}

    def for_pegasos(self) -> Values:
        """Scores are quarters and margins are 101sts, so that none is near a tie (TOL-10)."""
        vectors = np.rint(2 * self.for_codebook()["points"]) / 2
        labels = self.noise((len(vectors),), self.integer(1, 3))
        order = self.noise((self.integer(1, 100),), len(vectors) - 1)
        regulariser = self.one_of(25, 7, 60) / 101
        given = {"vectors": vectors, "labels": labels, "order": order}
        return {**given, "regulariser": regulariser, "bias": self.one_of(1.0, 0.5)}

    def for_svm_scores(self) -> Values:
        points, centres = self.for_codebook().values()
        return {"vectors": points[:, 1:], "model": centres}

    def bins(self) -> Values:
        sizes = self.one_of((5, 7, 12), (4, 2, 3), (1, 1, 1), (8, 6, 4))
        return dict(zip(("orientations", "radii", "slopes"), sizes, strict=True))

    def for_signature(self) -> Values:
        return {**edges(self.image(), c=0.1)._asdict(), **self.bins()}

    def for_dogrsa(self) -> Values:
        return {"image": self.image(), **self.bins(), "c": self.one_of(0.1, 0.4)}

    def for_intersection_distance(self) -> Values:
        points, centres = self.for_codebook().values()
        return {"query": abs(centres[0]), "stored": abs(points)}

    def for_dense_sift(self) -> Values:
        return {"image": self.image(), "size": self.one_of(16, 4, 7), "step": self.one_of(8, 5)}

    def for_memberships(self) -> Values:
        return {**self.for_codebook(), "fuzziness": self.one_of(1.1, 2.0)}

    def for_fuzzy_cmeans(self) -> Values:
        return {**self.for_codebook(), "steps": 1, "fuzziness": self.one_of(1.5, 2.0)}

    def for_vlad(self) -> Values:
        given = self.for_lloyd()
        return {**given, "spreads": 2.0 ** -self.noise(given["centres"].shape, 2)}


class Photograph(Scene):
    """Arguments from one real picture, with every stage's default parameters."""

    def __init__(self, picture: Array) -> None:
        super().__init__(lambda low, high: high)
        self.full, self.small = picture, shrink(picture)

    def one_of(self, *options: Any) -> Any:
        return options[0]

    def image(self, longest: int = 0) -> Array:
        return self.small

    def picture(self) -> Array:
        return self.full[:300, :300]

    def scales(self) -> Any:
        return None

    def patches(self, image: Array) -> Patches:
        return mtp(image, limit=100)[:200]

    @cached_property
    def descriptors(self) -> Array:
        found = mst(self.small, self.patches(self.small))
        return np.rint(64 * np.resize(found, (max(len(found), 40), found.shape[1]))) / 64

    def for_shrink(self) -> Values:
        return {"image": grey(self.full)[:1500, :1500], "longest": 300}

    def for_default_scales(self) -> Values:
        return dict(zip(("rows", "cols"), self.small.shape, strict=True))

    def for_codebook(self) -> Values:
        return {"points": self.descriptors[16:], "centres": self.descriptors[:16]}
