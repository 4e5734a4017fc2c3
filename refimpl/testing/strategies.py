"""Strategies. They draw a scene's few parameters, so that failures shrink to simple pictures."""

from hypothesis import strategies as st

from ..conformance import Values
from ..conformance.operations import operation_named
from ..conformance.scenes import Scene
from ..image import Array
from ..torque.patches import Patches


@st.composite
def scenes(draw: st.DrawFn) -> Scene:
    """A `Scene` whose every choice Hypothesis makes, for building other strategies on."""
    return Scene(lambda low, high: draw(st.integers(low, high)))


def arguments(op: str) -> st.SearchStrategy[Values]:
    """Valid arguments of a conformance operation, by name."""
    return scenes().map(operation_named(op).recipe.small_case)


def images(longest: int = 24) -> st.SearchStrategy[Array]:
    """``uint8`` images of a few shapes, some grainy, with sides from 1 to `longest`.

    Levels lie in 2..253, so that neither an image nor its negative can be taken for a mask.
    """
    return scenes().map(lambda scene: image_of(scene, longest))


def image_of(scene: Scene, longest: int = 24) -> Array:
    """One of `images`, from a scene."""
    return scene.image(scene.integer(1, longest), scene.integer(1, longest)).clip(2, 253)


def windows() -> st.SearchStrategy[Values]:
    """``height`` and ``width``, both odd, and ``diagonal``."""
    return scenes().map(Scene.window)


def patches(image: Array) -> st.SearchStrategy[Patches]:
    """A few patches of any shape, centred anywhere in `image`."""
    return scenes().map(lambda scene: scene.patches(image, scene.integer(1, 3), 3))


def levels() -> st.SearchStrategy[list[int]]:
    """A dark and a bright grey level, at least 100 apart."""
    return st.tuples(st.integers(2, 70), st.integers(170, 253)).map(list)


def shifts(furthest: int = 9) -> st.SearchStrategy[list[int]]:
    """Rows down and columns right."""
    return st.lists(st.integers(0, furthest), min_size=2, max_size=2)
