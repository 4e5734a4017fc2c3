"""Checks made from a user's own picture."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from ..image import Array
from ..image.grey import grey, shrink
from ..torque.descriptor import mst
from . import Profile, Values
from .cases import Case
from .operations import OPERATIONS, Operation
from .port import Port
from .runner import Check, Timing, attempt
from .scenes import Seeded

LONGEST = 300  # The methods shrink every picture to this, and so do most checks here.
SETTINGS = 3  # Of an operation's real settings; the first few are the shipped methods' own.


class Photograph(Seeded):
    """A scene whose image is the user's, and whose vectors are that image's descriptors."""

    def __init__(self, name: str, image: Array, variant: int) -> None:
        super().__init__(name, variant, SETTINGS)
        self.shown = image

    def image(self, rows: int, cols: int) -> Array:
        return self.shown

    def vectors(self, count: int, dims: int) -> Array:
        if not self._descriptors.size:
            return super().vectors(count, dims)
        return np.resize(self._descriptors, (count, dims))

    @cached_property
    def _descriptors(self) -> Array:
        """Rounded to values that single precision holds exactly."""
        return np.rint(64 * mst(self.shown, self.detected(self.shown, 20_000))) / 64


def photograph_checks(name: str, picture: Array, ops: list[str], seed: int) -> Iterator[Check]:
    """Each operation at its real settings, on a picture as the methods see it.

    `grey`, `shrink` and `dogrsa` get the whole picture, however large.
    """
    small = shrink(picture, LONGEST)
    whole: dict[str, Values] = {
        "grey": {"picture": picture},
        "shrink": {"image": grey(picture), "longest": LONGEST},
        "dogrsa": OPERATIONS["dogrsa"].complete(grey(picture)),
    }

    def run(operation: Operation, number: int, port: Port, profile: Profile) -> Timing:
        if number == 0 and operation.name in whole:
            given = whole[operation.name]
        else:
            given = _arguments(operation, number, Photograph(f"{name} {seed}", small, number))
        return attempt(Case.of("", operation.name, given), port, profile)

    for operation in map(OPERATIONS.__getitem__, ops):
        op = operation.name
        shows_image = "rows" in operation.recipe.size_names and op not in ("grey", "shrink")
        for number in range(SETTINGS if shows_image else 1):
            id = f"{op}/{name}" + (f"-{number + 1}" if shows_image else "")
            yield Check(id, op, operation.clauses, "", partial(run, operation, number))


def _arguments(operation: Operation, number: int, scene: Photograph) -> Values:
    setting = operation.recipe.real[number]
    sizes = dict(zip(operation.recipe.size_names, setting.sizes, strict=True))
    if "rows" in sizes:
        sizes["rows"], sizes["cols"] = scene.shown.shape
    return operation.recipe(scene, *sizes.values()) | setting.fixed
