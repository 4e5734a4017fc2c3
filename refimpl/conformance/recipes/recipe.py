"""What a recipe is: a function of a scene and some sizes, with the sizes at which to try it."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .. import Values
from ..scenes import Scene, Style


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
