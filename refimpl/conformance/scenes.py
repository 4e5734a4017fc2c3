"""Images, windows, patches and vectors, each made from a few choices.

Hypothesis or a seed makes the choices. A failure is shrunk by changing them, and never the pixels.
"""

import random
from collections import Counter
from collections.abc import Callable
from math import isqrt
from typing import Any, Literal, get_args

import numpy as np

from ..image import Array, draw
from ..image.grey import grey
from ..torque.detector import mtp
from ..torque.patches import Patches
from . import Values

Style = Literal["shapes", "clutter", "chequers", "rings", "speckle", "faint", "plain", "dim"]
Flaw = Literal[None, "speck", "band"]
STYLES: tuple[Style, ...] = get_args(Style)

LONGEST_PATCH = 501  # Longer than any that the detector finds in a 300-pixel image.


class Scene:
    """Makes the parts of a request.

    Parameters
    ----------
    integer : gives a number from its first argument to its second; low means simple
    style : what its images show

    Attributes
    ----------
    flaw : a change to make inside each image and matrix: to a value or two, or to a few rows
    """

    def __init__(self, integer: Callable[[int, int], int], style: Style = "shapes") -> None:
        self.integer, self.style = integer, style
        self.flaw: Flaw = None

    def one_of(self, *options: Any) -> Any:
        return options[self.integer(0, len(options) - 1)]

    def length(self, most: int) -> int:
        """From 1 to `most`. A long one is often at or beside a power of two, where blocks end."""
        if most <= 32:
            return self.integer(1, most)
        power = 2 ** self.integer(3, most.bit_length() - 1)
        match self.one_of("short", "long", "power", "beside"):
            case "short":
                return self.integer(1, power)
            case "long":
                return self.integer(1, most)
            case "power":
                return power
        return min(most, power + self.one_of(1, -1))

    def noise(self, shape: tuple[int, ...], top: int) -> Array:
        return draw.noise(shape, self.integer(0, 999), top)

    def image(self, rows: int, cols: int) -> Array:
        """A grey image in this scene's style."""
        levels = getattr(self, f"_{self.style}")((rows, cols))
        if self.flaw == "band":
            levels[_band(rows)] = 255 - levels[_band(rows)]
        if self.flaw == "speck":
            place = np.unravel_index(_unsampled(levels.size), levels.shape)
            levels[place] = 0 if levels[place] > 127 else 255
        return grey(levels.clip(0, 255).astype(np.uint8))

    def window(self, longest: int = 19) -> Values:
        height, width = (2 * self.length(longest // 2 + 1) - 1 for _ in range(2))
        return {"height": height, "width": width, "diagonal": self.one_of(False, True)}

    def patches(
        self, image: Array, count: int, windows: int, longest: int = LONGEST_PATCH
    ) -> Patches:
        """Patches with so many `windows` between them. Many differ from the last in one field."""
        rows, cols = image.shape
        longest = min(2 * max(rows, cols) + 1, longest, LONGEST_PATCH)
        pool = [self.window(longest)]
        while len(pool) < min(count, windows):
            pool.append(self._next_window(pool[-1], longest))
        chosen = [pool[i % len(pool)].values() for i in range(count)]
        height, width, diagonal = np.array([list(window) for window in chosen]).T
        row, col = self.noise((count,), rows - 1), self.noise((count,), cols - 1)
        second = np.arange(1, count, 2)
        row[second], col[second] = row[second - 1], col[second - 1]
        if self.one_of("anywhere", "last in the corner") != "anywhere":
            row[-1], col[-1] = rows - 1, cols - 1
        return Patches(row, col, height, width, diagonal > 0, np.zeros(count))

    def detected(self, image: Array, count: int) -> Patches:
        """Up to `count` of the detector's own patches, of all its sizes."""
        found = mtp(image, thin=False)
        by_size = np.lexsort([found.col, found.row, found.diagonal, found.width, found.height])
        # Small patches far outnumber large ones, so the picks crowd towards the large end.
        ranks = np.unique(np.geomspace(1, max(len(found), 1), count).astype(int))
        return found[by_size[::-1][ranks[: len(found)] - 1]]

    def vectors(self, count: int, dims: int) -> Array:
        """Values in −1..1 that single precision holds exactly.

        Some are so coarse that many distances tie, and some so fine that products need double
        precision. Very long ones are sparse, as pooled vectors are, but full at both ends.
        """
        levels = self.one_of(2, 128, 2**16)
        levels = min(levels, 128) if count * dims > 30_000 else levels  # Fine values are slow JSON.
        values = self.noise((count, dims), levels) * 2 / levels - 1
        if dims > 2000:
            values[:, 20:-20][self.noise((count, dims - 40), 15) > 0] = 0
        if self.flaw == "band":
            values[_band(count)] *= -1
        if self.flaw == "speck":
            places = [count // 3, count - 1 - count // 50], _unsampled(dims)
            values[places] = np.where(values[places] > 0, -1, 1)
        return values

    def _next_window(self, window: Values, longest: int) -> Values:
        match self.one_of("diagonal", "height", "width", "swapped"):
            case "diagonal":
                return window | {"diagonal": not window["diagonal"]}
            case "swapped":
                return window | {"height": window["width"], "width": window["height"]}
            case side:
                return window | {side: self.window(longest)[side]}

    def _shapes(self, shape: draw.Shape) -> Array:
        """Up to three rectangles, discs and triangles, which may cross the border, and grain."""
        image = np.full(shape, self.one_of(0, 255, 90))
        for _ in range(self.integer(1, 3)):
            image[self._mask(shape)] = self.one_of(255, 0, 140, 104)
        if grain := self.one_of(0, 0, 9, 120):
            image += self.noise(shape, grain) - grain // 2
        return image

    def _clutter(self, shape: draw.Shape) -> Array:
        """Like a photograph: shading, and many shapes, of which some are blurred or textured."""
        row, col = np.indices(shape)
        image = 70 + 60 * row // shape[0] + 50 * col // shape[1]
        count = 1 + min(max(shape) // 16, 12)
        for _ in range(count):
            image[self._mask(shape)] = self.integer(0, 255)
        padded = np.pad(image, (0, 1), "edge")
        image = (image + padded[1:, 1:] + padded[1:, :-1] + padded[:-1, 1:]) // 4
        for _ in range(count):
            image[self._mask(shape, 4)] = self.integer(0, 255)
        return image + self._mask(shape) * (self.noise(shape, 80) - 40) + self.noise(shape, 2)

    def _chequers(self, shape: draw.Shape) -> Array:
        """Equal blocks, whose ties and long flat ridges cross the seams of any tiling."""
        row, col = np.indices(shape)
        height, width = (self.integer(1, max(1, side // 2)) for side in shape)
        return np.where((row // height + col // width) % 2, 225, 30)

    def _rings(self, shape: draw.Shape) -> Array:
        """Teeth that fall outwards, so that forces turn the same way and sums grow huge."""
        row, col = np.indices(shape)
        radius = np.sqrt((row - shape[0] // 2) ** 2 + (col - shape[1] // 2 + 3) ** 2).astype(int)
        return 255 - 16 * (radius % 16)

    def _speckle(self, shape: draw.Shape) -> Array:
        """Black and white dots: the steepest gradients, and the most edges and patches."""
        dots = 255 * self.noise((shape[0] // 2 + 1, shape[1] // 2 + 1), 1)
        return dots.repeat(2, axis=0).repeat(2, axis=1)[: shape[0], : shape[1]]

    def _faint(self, shape: draw.Shape) -> Array:
        """A shape or a thin line, which may or may not stand out from the grain (EDGE-4)."""
        image = self.one_of(120, 0) + self.noise(shape, self.one_of(0, 3, 9, 30))
        if self.one_of("shape", "shape", "line") == "shape":
            return image + self._mask(shape) * self.integer(8, 50)
        image[shape[0] // 3, shape[1] // 4 :] += 130
        return image

    def _plain(self, shape: draw.Shape) -> Array:
        """A white page with a box that all but fills it, and a dot: huge areas of one level."""
        rows, cols = shape
        image = np.full(shape, 255)
        image[rows // 16 : rows - rows // 9, cols // 12 : cols - cols // 16] = 100
        centre = self.integer(0, rows - 1), self.integer(0, cols - 1)
        image[draw.disc(shape, centre, min(shape) // 20)] = 20
        return image

    def _dim(self, shape: draw.Shape) -> Array:
        """The same in so few levels that it has an outline only because that stands out."""
        return 100 + self._plain(shape) // 8

    def _mask(self, shape: draw.Shape, smaller: int = 1) -> Array:
        def point() -> draw.Point:
            return self.integer(0, shape[0] - 1), self.integer(0, shape[1] - 1)

        height, width = (max(1, side // smaller) for side in shape)
        match self.one_of("rectangle", "disc", "triangle"):
            case "rectangle":
                sides = self.integer(1, height), self.integer(1, width)
                return draw.rectangle(shape, point(), *sides)
            case "disc":
                return draw.disc(shape, point(), self.integer(1, max(1, min(height, width) // 2)))
        return draw.polygon(shape, [point(), point(), point()])


def _band(count: int) -> slice:
    """Some rows, but not the first, the middle or the last."""
    return slice(count * 13 // 16, count * 14 // 16)


def _unsampled(count: int) -> int:
    """An index past the middle that no regular sample of the indices takes: a prime, if any."""
    primes = (n for n in range(count * 5 // 9, count) if all(n % d for d in range(2, isqrt(n) + 1)))
    return next(primes, count - 1)


class Seeded(Scene):
    """A scene whose choices follow from a seed.

    It is number `variant` of a family of `variants`, whose answers to each question are evenly
    spaced: between them they take every option of a short list.

    Attributes
    ----------
    asked : the names of the choices made so far
    changed : names of choices to answer differently, leaving all the others as they were
    """

    def __init__(
        self, seed: str, variant: int = 0, variants: int = 1, style: Style = "shapes"
    ) -> None:
        super().__init__(lambda low, high: low + self._choose((low, high), high - low + 1), style)
        self.seed, self.variant, self.variants = seed, variant, variants
        self.asked: list[str] = []
        self.changed: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def one_of(self, *options: Any) -> Any:
        return options[self._choose(options, len(options))]

    def image(self, rows: int, cols: int) -> Array:
        before = len(self.asked)
        image = super().image(rows, cols)
        del self.asked[before + 3 :]  # To change a few of an image's many choices is enough.
        return image

    def _choose(self, question: object, count: int) -> int:
        self._repeats[repr(question)] += 1
        name = f"{question} {self._repeats[repr(question)]}"
        self.asked.append(name)
        # Only `random()` is used, which every version of Python keeps the same for a seed.
        stream = random.Random(f"{self.seed} {name}")
        start, *order = (stream.random() for _ in range(self.variants + 1))
        place = sorted(order).index(order[self.variant]) / self.variants
        answer = int((start + place) % 1 * count)
        if name in self.changed:
            answer += 1 + int(stream.random() * (count - 1))
        return answer % count
