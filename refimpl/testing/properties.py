"""What must hold of any implementation (docs/spec/properties.md).

Each takes a function with the signature of `refimpl`'s own, and an absolute tolerance. A docstring
states the preconditions, and the examples meet them by construction.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..conformance import Values
from ..conformance.compare import Mismatch, assert_close, assert_same_set
from ..conformance.operations import OPERATIONS
from ..image import Array, draw
from ..torque.alignment import SHIFTS
from ..torque.patches import Patches
from .property import Function, for_all
from .strategies import arguments, images, levels, scenes, shifts, windows

MARGIN = 8  # Plain background round an object: enough for edge detectors that blur.
SCALES = [3, 5]

_TURNS = st.tuples(st.integers(0, 3), st.booleans()).map(list)  # Quarter turns, then a mirror.
_DESCRIBED = scenes().map(
    lambda s: {"image": (i := s.image().clip(2, 253)), "patches": s.patches(i)}
)


@for_all("torque_map", "PROP-1", image=images(), window=windows(), shift=shifts())
def translation_shifts_torque(
    torque_map: Function, tolerance: float, image: Array, window: Values, shift: list[int]
) -> None:
    """Moving an object within a plain background moves its torque map."""
    still, moved = (_map(torque_map, each, **window) for each in _placed(image, shift))
    rows, cols = np.subtract(still.shape, shift)
    assert_close("moved torque", still[:rows, :cols], moved[shift[0] :, shift[1] :], tolerance)


@for_all("mtp", "PROP-1", image=images(12), shift=shifts(5))
def translation_shifts_patches(
    mtp: Function, tolerance: float, image: Array, shift: list[int]
) -> None:
    """So it does its patches, if the scales are given and no window can reach the border."""
    still, moved = (_found(mtp, each) for each in _placed(image, shift, MARGIN + 2))
    expected = replace(still, row=still.row + shift[0], col=still.col + shift[1])
    _same_patches(expected, moved, tolerance)


@for_all("mst", "PROP-1", scene=_DESCRIBED, shift=shifts(), align=st.booleans())
def translation_keeps_descriptors(
    mst: Function, tolerance: float, scene: Values, shift: list[int], align: bool
) -> None:
    """Patches that move with an object keep their descriptors, though samples leave the image."""
    patches, described = scene["patches"], []
    for image, (down, right) in zip(_placed(scene["image"], shift), ([0, 0], shift), strict=True):
        placed = replace(patches, row=patches.row + MARGIN + down, col=patches.col + MARGIN + right)
        described.append(mst(image, placed, align=align))
    _same_descriptors(described[0], described[1], tolerance, align)


@for_all("torque_map", "PROP-2", side=st.integers(5, 20), levels=levels(), round=st.booleans())
def bright_shapes_have_positive_torque(
    torque_map: Function, tolerance: float, side: int, levels: list[int], round: bool
) -> None:
    """A bright square or disc on a dark ground, in a patch that just holds it."""
    side |= 1
    mask = draw.disc((side, side), (side // 2,) * 2, side / 2) if round else np.ones((side, side))
    torque = _central(torque_map, _drawn(mask, levels), side + 4, side + 4)
    _require(torque > 0.1 - tolerance, f"a bright shape has the torque {torque}")


@for_all("torque_map", "PROP-2", image=images(), window=windows())
def inversion_negates_torque(
    torque_map: Function, tolerance: float, image: Array, window: Values
) -> None:
    """The negative of any image has the opposite torque."""
    positive, negative = (_map(torque_map, each, **window) for each in (image, 255 - image))
    assert_close("torque of the negative", -positive, negative, tolerance)


@for_all("mtp", "PROP-2", image=images(16))
def inversion_swaps_bright_and_dark_patches(mtp: Function, tolerance: float, image: Array) -> None:
    """And so the same patches, with the opposite torque."""
    found = _found(mtp, image)
    _same_patches(replace(found, torque=-found.torque), _found(mtp, 255 - image), tolerance)


@for_all("torque_map", "PROP-3", side=st.integers(8, 12), factor=st.integers(2, 3), levels=levels())
def redrawing_larger_keeps_torque(
    torque_map: Function, tolerance: float, side: int, factor: int, levels: list[int]
) -> None:
    """A sharp square in the patch 2 pixels wider keeps its torque, to within ``4 / side`` of it."""
    small, large = (
        _central(torque_map, _drawn(np.ones((each, each)), levels), each + 2, each + 2)
        for each in (2 * side + 1, 2 * side * factor + 1)
    )
    _require(large != 0, "a square has no torque")
    assert_close("the small square's torque", large, small, 2 / side * abs(large) + tolerance)


@for_all(None, "PROP-3", side=st.integers(8, 12), factor=st.sampled_from([3, 5]), levels=levels())
def resampling_keeps_thinned_torque(
    torque_map: Function, tolerance: float, side: int, factor: int, levels: list[int]
) -> None:
    """With thinned edges, so does a square enlarged bicubically, though its edges grow wider."""
    side = 2 * side + 1
    image = _drawn(np.ones((side, side)), levels)
    along = (np.arange(len(image) * factor) + 0.5) / factor - 0.5
    x = abs(along.clip(1, len(image) - 2)[:, None] - np.arange(len(image))).clip(max=2)
    cubic = np.where(x < 1, (1.5 * x - 2.5) * x**2 + 1, (1 - x) * (x - 2) ** 2 / 2)
    larger = np.rint(cubic @ image @ cubic.T).clip(0, 255).astype(np.uint8)
    small = _central(torque_map, image, side + 2, side + 2)
    large = _central(torque_map, larger, (side + 2) * factor, (side + 2) * factor)
    _require(small != 0, "a square has no torque")
    assert_close("the enlarged torque", small, large, 4 / side * abs(small) + tolerance)


@for_all("mtp", "PROP-4", side=st.integers(11, 21), levels=levels())
def the_strongest_square_patch_follows_the_shape(
    mtp: Function, tolerance: float, side: int, levels: list[int]
) -> None:
    """Among scales 4 pixels apart, a bright square's is within 5 of its side, and on its centre."""
    image = _drawn(np.ones((side, side)), levels, margin=5)
    found = _found(mtp, image, scales=[s for s in range(7, 28, 4) if abs(s - side) < 11])
    found = found[(found.height == found.width) & (found.diagonal == 0)]
    _require(len(found) > 0, "a square gives no square patch")
    best = found[found.torque >= found.torque.max() - tolerance]
    off = np.maximum(abs(best.row - (len(image) - 1) / 2), abs(best.col - (len(image) - 1) / 2))
    fits = (side - 1 <= best.height) & (best.height <= side + 5) & (off <= 2.5)
    _require(fits.any(), f"a square of side {side} has its strongest patch at {best[0]}")


@for_all("torque_map", "PROP-5", image=images(), window=windows(), turn=_TURNS)
def turning_and_mirroring_move_torque(
    torque_map: Function, tolerance: float, image: Array, window: Values, turn: list[int]
) -> None:
    """The map of a turned image, for the turned window, is the turned map."""
    expected = _turned(_map(torque_map, image, **window), turn)
    height, width = _turned_sides(turn, **window)
    actual = _map(torque_map, _turned(image, turn), int(height), int(width), window["diagonal"])
    assert_close("turned torque", expected, actual, tolerance)


@for_all("mtp", "PROP-5", image=images(16), turn=_TURNS)
def turning_and_mirroring_move_patches(
    mtp: Function, tolerance: float, image: Array, turn: list[int]
) -> None:
    """The patches of a turned image are the turned patches, plateaus included."""
    expected = _turned_patches(_found(mtp, image), image, turn)
    _same_patches(expected, _found(mtp, _turned(image, turn)), tolerance)


@for_all("mst", "PROP-5", scene=_DESCRIBED, quarters=st.integers(1, 3))
def aligned_descriptors_survive_a_quarter_turn(
    mst: Function, tolerance: float, scene: Values, quarters: int
) -> None:
    """Even for a symmetric patch, whose edges' centroid points nowhere."""
    image, patches, turn = scene["image"], scene["patches"], [quarters, False]
    turned = mst(_turned(image, turn), _turned_patches(patches, image, turn), align=True)
    _same_descriptors(mst(image, patches, align=True), turned, tolerance, align=True)


@for_all("torque_map", "PROP-6", a=st.integers(4, 20), b=st.integers(4, 20), levels=levels())
def a_rectangle_has_its_closed_form(
    torque_map: Function, tolerance: float, a: int, b: int, levels: list[int]
) -> None:
    """A bright a × b rectangle anywhere inside the patch, with this specification's edges."""
    height, width = (a | 1) + 4, (b | 1) + 6
    expected = (256 * a * b + 86 * (a + b) + 164) / (128 * height * width)
    actual = _central(torque_map, _drawn(np.ones((a, b)), levels), height, width)
    assert_close("a rectangle's torque", expected, actual, 1e-15 + tolerance)


@for_all("torque_map", "PROP-7", radius=st.integers(6, 20), levels=levels())
def a_disc_has_its_closed_form(
    torque_map: Function, tolerance: float, radius: int, levels: list[int]
) -> None:
    """A bright disc in its patch has about ``8r² / area``, with this specification's edges."""
    side, r = 2 * radius + 1, radius + 0.5
    image = _drawn(draw.disc((side, side), (radius, radius), r), levels)
    ideal = 8 * r**2 / (side + 2) ** 2
    actual = _central(torque_map, image, side + 2, side + 2)
    assert_close("a disc's torque", ideal, actual, 0.05 * ideal + tolerance)


@for_all("lloyd", "PROP-8", given=arguments("lloyd"))
def a_lloyd_step_never_raises_the_inertia(lloyd: Function, tolerance: float, given: Values) -> None:
    """From any centres, empty ones included."""
    points, centres = given["points"], given["centres"]
    before, after = (
        ((points[:, None] - each) ** 2).sum(axis=2).min(axis=1).sum()
        for each in (centres, np.asarray(lloyd(points, centres)))
    )
    _require(after <= before + 1e-12 + tolerance, f"the inertia rose from {before} to {after}")


@for_all("llc", "PROP-8", given=arguments("llc"))
def llc_weights_sum_to_one(llc: Function, tolerance: float, given: Values) -> None:
    """Even for a point that is a codeword, or codewords that repeat."""
    totals = OPERATIONS["llc"].call(llc, given)["weights"].sum(axis=1)
    assert_close("sum of weights", np.ones(len(given["points"])), totals, 1e-9 + tolerance)


@for_all("dogrsa", "DOGRSA-10", image=images(), shift=shifts())
def translation_keeps_the_signature(
    dogrsa: Function, tolerance: float, image: Array, shift: list[int]
) -> None:
    """For an object within a plain background."""
    still, moved = map(dogrsa, _placed(image, shift))
    assert_close("moved signature", still, moved, tolerance)


@for_all("dogrsa", "DOGRSA-10", image=images())
def inversion_keeps_the_signature(dogrsa: Function, tolerance: float, image: Array) -> None:
    """For any image."""
    assert_close("signature of the negative", dogrsa(image), dogrsa(255 - image), tolerance)


@for_all("dogrsa", "DOGRSA-10", image=images(), axis=st.integers(0, 1))
def mirroring_permutes_the_signature(
    dogrsa: Function, tolerance: float, image: Array, axis: int
) -> None:
    """Both histograms of angles reverse, and so do the radii if left and right change places."""
    orientations, radii, slopes = np.split(np.asarray(dogrsa(image)), [5, 12])
    expected = np.concatenate([orientations[::-1], radii[:: 1 - 2 * axis], slopes[::-1]])
    assert_close("mirrored signature", expected, dogrsa(np.flip(image, axis).copy()), tolerance)


@for_all("dogrsa", "DOGRSA-11", side=st.integers(20, 30), more=st.integers(1, 25), levels=levels())
def redrawing_larger_keeps_the_signature(
    dogrsa: Function, tolerance: float, side: int, more: int, levels: list[int]
) -> None:
    """Sharp s × 2s rectangles are within ``1.6 / s + 1.6 / s′`` of each other by Eq. 9."""
    small, large = (dogrsa(_drawn(np.ones((s, 2 * s)), levels)) for s in (side, side + more))
    distance = 1 - np.minimum(small, large).sum() / 3
    assert_close("distance", 0, distance, 1.6 / side + 1.6 / (side + more) + tolerance)


@for_all("intersection_distance", "PROP-9", given=arguments("intersection_distance"))
def intersection_is_zero_on_itself_and_at_most_one(
    intersection_distance: Function, tolerance: float, given: Values
) -> None:
    """For any histograms, and a query that is not empty. Sevenths make the sums inexact."""
    query = (given["query"] + 1) / 7
    distances = np.asarray(intersection_distance(query, np.vstack([query, given["stored"] / 7])))
    assert_close("distance to itself", 0, distances[0], tolerance)
    assert_close("distance", np.full(len(distances), 0.5), distances, 0.5 + tolerance)
    _require(distances.min() >= -tolerance, f"a distance is {distances.min()}")


def _require(condition: Any, message: str) -> None:
    if not condition:
        raise Mismatch(message)


def _placed(image: Array, shift: list[int], margin: int = MARGIN) -> tuple[Array, Array]:
    """Two canvases of one size, with the image on the second moved by `shift`."""
    still = np.pad(image, [(margin, margin + step) for step in shift], constant_values=image[0, 0])
    return still, np.roll(still, shift, axis=(0, 1))


def _drawn(mask: Array, levels: list[int], margin: int = MARGIN) -> Array:
    return np.where(np.pad(mask, margin), levels[1], levels[0]).astype(np.uint8)


def _map(torque_map: Function, image: Array, height: int, width: int, diagonal: bool) -> Array:
    given = {"image": image, "height": height, "width": width, "diagonal": diagonal}
    torque = OPERATIONS["torque_map"].call(torque_map, given)["torque"]
    _require(torque.shape == image.shape, f"a map of {torque.shape} for an image of {image.shape}")
    return torque


def _central(torque_map: Function, image: Array, height: int, width: int) -> float:
    return _map(torque_map, image, height, width, False)[len(image) // 2, image.shape[1] // 2]


def _found(mtp: Function, image: Array, scales: list[int] = SCALES) -> Patches:
    return Patches(**OPERATIONS["mtp"].call(mtp, {"image": image, "scales": scales}))


def _turned(image: Array, turn: list[int]) -> Array:
    return np.rot90(image, turn[0])[:, :: -1 if turn[1] else 1].copy()


def _turned_sides(turn: list[int], height: Any, width: Any, diagonal: Any) -> tuple[Any, Any]:
    """A quarter turn swaps any window's sides, and a mirror those of a diagonal one."""
    swap = (turn[0] + turn[1] * np.asarray(diagonal, int)) % 2
    return np.where(swap, width, height), np.where(swap, height, width)


def _turned_patches(patches: Patches, image: Array, turn: list[int]) -> Patches:
    origins = _turned(np.arange(image.size).reshape(image.shape), turn)
    places = np.argsort(origins, axis=None)[
        (patches.row * image.shape[1] + patches.col).astype(int)
    ]
    row, col = np.unravel_index(places, origins.shape)
    height, width = _turned_sides(turn, patches.height, patches.width, patches.diagonal)
    return replace(patches, row=row, col=col, height=height, width=width)


def _same_patches(expected: Patches, actual: Patches, tolerance: float) -> None:
    """Rounding reshuffles tied extrema, so with a tolerance only the strongest are compared."""
    if tolerance:
        ends = [(p.torque.min(initial=-0.3), p.torque.max(initial=0.3)) for p in (expected, actual)]
        assert_close("least and greatest torque", ends[0], ends[1], tolerance)
    else:
        assert_same_set(expected.columns(), actual.columns())


def _same_descriptors(expected: Any, actual: Any, tolerance: float, align: bool) -> None:
    """Rounding can also tip the choice of shift, so with a tolerance the best one is compared."""
    expected, actual = np.asarray(expected), np.asarray(actual)
    if tolerance and align and expected.shape == actual.shape:
        best = abs(expected[:, SHIFTS] - actual[:, None]).max(axis=2).argmin(axis=1)
        expected = np.take_along_axis(expected, SHIFTS[best], axis=1)
    assert_close("descriptors", expected, actual, tolerance)
