"""Calling an implementation for a property, and comparing what it gives."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..conformance import Values
from ..conformance.alternatives import every_shift
from ..conformance.compare import Mismatch, assert_close, assert_same_set
from ..conformance.operations import OPERATIONS
from ..image import Array
from ..torque.extrema import THRESHOLD
from ..torque.patches import Patches
from . import figures

Function = Callable[..., Any]

SCALES = [3, 5]


def require(condition: Any, message: str) -> None:
    if not condition:
        raise Mismatch(message)


def map_of(torque_map: Function, image: Array, height: int, width: int, diagonal: bool) -> Array:
    given = {"image": image, "height": height, "width": width, "diagonal": diagonal}
    torque = OPERATIONS["torque_map"].call(torque_map, given)["torque"]
    require(torque.shape == image.shape, f"a map of {torque.shape} for an image of {image.shape}")
    return torque


def central_torque(torque_map: Function, image: Array, height: int, width: int) -> float:
    return map_of(torque_map, image, height, width, False)[len(image) // 2, image.shape[1] // 2]


def patches_of(mtp: Function, image: Array, scales: list[int] = SCALES) -> Patches:
    found = Patches(**OPERATIONS["mtp"].call(mtp, {"image": image, "scales": scales}))
    inside = (found.row >= 0) & (found.row < len(image)) & (found.col >= 0)
    require((inside & (found.col < image.shape[1])).all(), "a patch is centred outside the image")
    return found


def same_patches(expected: Patches, actual: Patches, tolerance: float) -> None:
    """Rounding reshuffles tied extrema, so with a tolerance only the strongest are compared.

    Of each sign, they must be as strong, and one of them in about the same place.
    """
    if not tolerance:
        assert_same_set(expected.columns(), actual.columns())
        return
    for sign, kind in (1, "bright"), (-1, "dark"):
        tops = [(sign * each.torque).max(initial=THRESHOLD) for each in (expected, actual)]
        assert_close(f"the strongest {kind} torque", tops[0], tops[1], tolerance)
        if min(tops) > THRESHOLD + tolerance:
            least = min(tops) - 2 * tolerance
            ours, theirs = (each[sign * each.torque >= least] for each in (expected, actual))
            apart = np.maximum(
                abs(ours.row[:, None] - theirs.row), abs(ours.col[:, None] - theirs.col)
            )
            reach = np.maximum(ours.height, ours.width)[:, None] // 2 + 1
            require((apart <= reach).any(), f"the strongest {kind} patch is not near {ours[0]}")


def same_descriptors(expected: Any, actual: Any, tolerance: float, align: bool) -> None:
    """Rounding can also tip the choice of shift, so with a tolerance the best one is compared."""
    expected, actual = np.asarray(expected), np.asarray(actual)
    if tolerance and align and expected.shape == actual.shape:
        shifts = np.array([every_shift(descriptor) for descriptor in expected])
        best = abs(shifts - actual[:, None]).max(axis=2).argmin(axis=1)
        expected = shifts[np.arange(len(best)), best]
    assert_close("descriptors", expected, actual, tolerance)


def require_response(op: str, function: Function) -> None:
    """Refuse a function that ignores its input, as that would have every invariance."""
    first, second = (OPERATIONS[op].call(function, given) for given in _unlike_inputs(op))
    alike = all(np.array_equal(first[name], second[name]) for name in first)
    require(not alike, f"{op} gives the same result for two inputs that are nothing alike")


def _unlike_inputs(op: str) -> list[Values]:
    """Two sets of arguments, from which each operation takes those that it has."""
    middle = Patches(*np.array([[10], [10], [7], [7], [0], [0]]))
    centres = np.array([[0.0, 0], [1, 0], [0, 1]])
    shared = {"height": 7, "width": 7, "diagonal": False, "scales": [5, 7], "patches": middle}
    shared |= {"centres": centres, "stored": centres}
    bright, dark = figures.square(5, [20, 230]), figures.drawn(np.tri(5), [230, 20])
    return [
        shared | {"image": bright, "points": centres + 0.125, "query": centres[1]},
        shared | {"image": dark, "points": centres - 0.25, "query": centres[2]},
    ]
