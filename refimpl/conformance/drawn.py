"""Checks drawn from a seed: real sizes, the sizes below them, and runs of near-equal requests.

They need no Hypothesis. One that fails is shrunk, by making each size as small as it can be.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

from ..image.edges import C
from . import Profile, Values
from .cases import Case
from .operations import OPERATIONS, Operation
from .port import Port, Timeout, Unsupported
from .recipes.recipe import Setting
from .runner import SHRINKING, Check, Failure, Timing, Unshrunk, attempt
from .scenes import STYLES, Flaw, Seeded
from .sweeps import SWEEPS


class Draw(NamedTuple):
    """Everything that decides one request."""

    operation: Operation
    setting: Setting
    seed: str
    variant: int = 0
    variants: int = 1

    def scene(self) -> Seeded:
        return Seeded(self.seed, self.variant, self.variants, self.setting.style)

    def arguments(self, scene: Seeded | None = None) -> Values:
        made = self.operation.recipe(scene or self.scene(), *self.setting.sizes)
        return made | self.setting.fixed

    def resized(self, axis: int, size: int) -> "Draw":
        sizes = *self.setting.sizes[:axis], size, *self.setting.sizes[axis + 1 :]
        return self._replace(setting=self.setting._replace(sizes=sizes))

    def __str__(self) -> str:
        pairs = zip(self.operation.recipe.size_names, self.setting.sizes, strict=True)
        return ", ".join(f"{name} = {size}" for name, size in pairs)


def drawn_checks(op: str, count: int, seed: int) -> Iterator[Check]:
    """An operation's share of the default run, the smallest cases first."""
    operation = OPERATIONS[op]
    yield _between_check(op, count, seed)
    yield _check_of_run(op, "sequence", partial(_sequence, operation, seed))
    if op in SWEEPS:
        yield _check_of_run(op, "sweep", SWEEPS[op], in_order=False)
    yield from sized_checks(op, seed)
    yield _check_of_run(op, "near-copies", partial(_all_but_equal, operation, seed))


def sized_checks(op: str, seed: int, *, large: bool = False) -> Iterator[Check]:
    """A check for each of an operation's real sizes, or of its large ones."""
    operation = OPERATIONS[op]
    kind = "large" if large else "real"
    settings = operation.recipe.large if large else operation.recipe.real
    for number, setting in enumerate(settings):
        draw = Draw(operation, setting, f"{op} {kind} {seed}", number, len(settings))
        name = "x".join(map(str, setting.sizes))
        if [each.sizes for each in settings].count(setting.sizes) > 1:
            name += f"-{number + 1}"
        yield Check(f"{op}/{kind}-{name}", op, operation.clauses, "", partial(_run_one, draw))


def _between_check(op: str, count: int, seed: int) -> Check:
    """`count` cases of up to three times the small sizes, and half as many of up to the real."""
    operation = OPERATIONS[op]
    recipe, sizer = operation.recipe, Seeded(f"{op} sizes {seed}")
    tripled = tuple(3 * size for size in recipe.small)
    limits = [tripled] * count * recipe.branches
    limits += [each.sizes for each in islice(cycle(recipe.real), count // 2)]
    draws = []
    for number, (most, style) in enumerate(zip(limits, cycle(STYLES), strict=False)):
        setting = Setting(tuple(map(sizer.length, most)), style, {})
        draws.append(Draw(operation, setting, f"{op} drawn {seed}", number, len(limits)))

    def run(port: Port, profile: Profile) -> None:
        for draw in draws:
            _run_one(draw, port, profile)

    return Check(f"{op}/drawn", op, operation.clauses, "", run)


def _check_of_run(
    op: str, name: str, requests: Callable[[], Iterator[Values]], in_order: bool = True
) -> Check:
    """Some requests in turn. If their order matters, a failure is saved with those before it."""

    def run(port: Port, profile: Profile) -> None:
        earlier: list[Values] = []
        for given in requests():
            attempt(Case.of("", op, given), port, profile, earlier)
            earlier += [given] if in_order else []

    return Check(f"{op}/{name}", op, OPERATIONS[op].clauses, "", run)


def _sequence(operation: Operation, seed: int) -> Iterator[Values]:
    """Requests that each differ from the last in one choice or one size, to catch stale state.

    There are two walks, which start from opposite answers to every question of two options.
    """
    sizes = tuple(size + 1 + axis for axis, size in enumerate(operation.recipe.small))
    setting = Setting(sizes, "clutter", {})
    for variant in range(2):
        draw = Draw(operation, setting, f"{operation.name} {seed}", variant, variants=2)
        first = draw.scene()
        start = draw.arguments(first)
        yield start
        for choice in first.asked:
            scene = draw.scene()
            scene.changed = {choice}
            yield from (draw.arguments(scene), start)
        for axis, size in enumerate(sizes):
            yield from (draw.resized(axis, size - 2).arguments(), start)
        for axis in range(len(sizes) - 1):  # The same number of values, in another shape.
            swapped = draw.resized(axis, sizes[axis + 1]).resized(axis + 1, sizes[axis])
            yield from (swapped.arguments(), start)


def _all_but_equal(operation: Operation, seed: int) -> Iterator[Values]:
    """Sizeable requests that are all but equal, for a cache whose key samples its input."""
    recipe = operation.recipe
    sizes = tuple(min(size, 131) for size in recipe.real[0].sizes)
    draw = Draw(operation, Setting(sizes, "clutter", {}), f"{operation.name} {seed}")
    flaws: list[Flaw] = ["speck", None, "band"]
    for flaw in flaws:
        scene = draw.scene()
        scene.flaw = flaw
        given = draw.arguments(scene)
        yield given | ({"c": C} if "c" in given else {})  # A high one could hide the flaw.


def _run_one(draw: Draw, port: Port, profile: Profile) -> Timing:
    try:
        return _attempt(draw, port, profile)
    except Failure as failure:
        raise _shrunk(draw, failure, port, profile) from None


def _attempt(draw: Draw, port: Port, profile: Profile) -> Timing:
    return attempt(Case.of("", draw.operation.name, draw.arguments()), port, profile)


def _shrunk(draw: Draw, failure: Failure, port: Port, profile: Profile) -> Failure:
    """Bisect each size in turn, while time remains."""
    deadline, first, original = time.monotonic() + SHRINKING, draw, failure.mismatch
    for axis, fails in enumerate(draw.setting.sizes):
        passes = 0
        while fails - passes > 1 and time.monotonic() < deadline:
            if isinstance(failure.mismatch, Timeout):
                break
            smaller = draw.resized(axis, size := (passes + fails) // 2)
            try:
                _attempt(smaller, port, profile)
                passes = size
            except Unsupported:
                passes = size
            except Failure as again:
                draw, failure, fails = smaller, again, size
    if draw is not first:
        failure.unshrunk = Unshrunk(f"shrunk from {first} to {draw}", original)
    return failure
