"""What must hold of any implementation (docs/spec/properties.md).

Each takes a function with the signature of `refimpl`'s own, and an absolute tolerance. A docstring
states the preconditions, and the examples meet them by construction.
"""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from ..conformance import Values
from ..conformance.compare import assert_close
from ..conformance.operations import OPERATIONS
from ..conformance.scenes import Scene
from ..image import Array
from ..signatures.polar import LENGTH, SECTOR_HARMONICS
from ..torque.extrema import THRESHOLD
from ..torque.patches import Patches
from .assertions import (
    Function,
    central_torque,
    map_of,
    patches_of,
    require,
    same_descriptors,
    same_patches,
)
from .figures import (
    MARGIN,
    blurred,
    disc,
    drawn,
    enlarged,
    placed,
    scattered_edgels,
    square,
    straight_edge,
    turned,
    turned_patches,
    turned_sides,
)
from .property import for_all
from .strategies import arguments, image_of, images, levels, scenes, shifts, windows


def _described(scene: Scene) -> Values:
    image = image_of(scene)
    return {"image": image, "patches": scene.patches(image, scene.integer(1, 3), 3)}


_DESCRIBED = scenes().map(_described)
_TURNS = st.tuples(st.integers(0, 3), st.booleans()).map(list)
_SIGMAS = st.sampled_from([0.7, 1, 1.5, 2])


@for_all("torque_map", "PROP-1", image=images(), window=windows(), shift=shifts())
def translation_shifts_torque(
    torque_map: Function, tolerance: float, image: Array, window: Values, shift: list[int]
) -> None:
    """Moving an object within a plain background moves its torque map."""
    still, moved = (map_of(torque_map, each, **window) for each in placed(image, shift))
    rows, cols = np.subtract(still.shape, shift)
    assert_close("moved torque", still[:rows, :cols], moved[shift[0] :, shift[1] :], tolerance)


@for_all("mtp", "PROP-1", image=images(12), shift=shifts(5))
def translation_shifts_patches(
    mtp: Function, tolerance: float, image: Array, shift: list[int]
) -> None:
    """So it does its patches, if the scales are given and no window can reach the border."""
    still, moved = (patches_of(mtp, each) for each in placed(image, shift, MARGIN + 2))
    expected = replace(still, row=still.row + shift[0], col=still.col + shift[1])
    same_patches(expected, moved, tolerance)


@for_all("mst", "PROP-1", scene=_DESCRIBED, shift=shifts(), align=st.booleans())
def translation_keeps_descriptors(
    mst: Function, tolerance: float, scene: Values, shift: list[int], align: bool
) -> None:
    """Patches that move with an object keep their descriptors, though samples leave the image."""
    patches, described = scene["patches"], []
    for image, (down, right) in zip(placed(scene["image"], shift), ([0, 0], shift), strict=True):
        moved = replace(patches, row=patches.row + MARGIN + down, col=patches.col + MARGIN + right)
        described.append(mst(image, moved, align=align))
    same_descriptors(described[0], described[1], tolerance, align)


@for_all("torque_map", "PROP-2", side=st.integers(5, 20), levels=levels(), round=st.booleans())
def bright_shapes_have_positive_torque(
    torque_map: Function, tolerance: float, side: int, levels: list[int], round: bool
) -> None:
    """A bright square or disc on a dark ground, in a patch that just holds it."""
    side |= 1
    image = disc(side // 2, levels) if round else square(side, levels)
    torque = central_torque(torque_map, image, side + 4, side + 4)
    require(torque > 0.1 - tolerance, f"a bright shape has the torque {torque}")


@for_all("torque_map", "PROP-2", image=images(), window=windows())
def inversion_negates_torque(
    torque_map: Function, tolerance: float, image: Array, window: Values
) -> None:
    """The negative of any image has the opposite torque."""
    positive, negative = (map_of(torque_map, each, **window) for each in (image, 255 - image))
    assert_close("torque of the negative", -positive, negative, tolerance)


@for_all("mtp", "PROP-2", image=images(16))
def inversion_swaps_bright_and_dark_patches(mtp: Function, tolerance: float, image: Array) -> None:
    """And so the same patches, with the opposite torque."""
    found = patches_of(mtp, image)
    same_patches(replace(found, torque=-found.torque), patches_of(mtp, 255 - image), tolerance)


@for_all("mst", "PROP-2", scene=_DESCRIBED)
def inversion_negates_descriptors(mst: Function, tolerance: float, scene: Values) -> None:
    """And, before they are aligned, the opposite descriptors."""
    image, patches = scene["image"], scene["patches"]
    positive, negative = (mst(each, patches, align=False) for each in (image, 255 - image))
    same_descriptors(-np.asarray(positive), negative, tolerance, align=False)


@for_all("torque_map", "PROP-3", side=st.integers(8, 12), factor=st.integers(2, 3), levels=levels())
def redrawing_larger_keeps_torque(
    torque_map: Function, tolerance: float, side: int, factor: int, levels: list[int]
) -> None:
    """A sharp square in the patch 2 pixels wider keeps its torque, to within ``4 / side`` of it."""
    small, large = (
        central_torque(torque_map, square(each, levels), each + 2, each + 2)
        for each in (2 * side + 1, 2 * side * factor + 1)
    )
    require(large != 0, "a square has no torque")
    assert_close("the small square's torque", large, small, 2 / side * abs(large) + tolerance)


@for_all("torque_map", "PROP-3", side=st.integers(8, 12), factor=st.integers(2, 5), levels=levels())
def resampling_keeps_thinned_torque(
    torque_map: Function, tolerance: float, side: int, factor: int, levels: list[int]
) -> None:
    """So does a square enlarged bicubically, though its outline grows softer."""
    side = 2 * side + 1
    image, window = square(side, levels), (side + 2) * factor | 1
    small = central_torque(torque_map, image, side + 2, side + 2)
    large = central_torque(torque_map, enlarged(image, factor), window, window)
    require(small != 0, "a square has no torque")
    assert_close("the enlarged torque", small, large, 4 / side * abs(small) + tolerance)


@for_all("torque_map", "PROP-3", side=st.integers(10, 20), sigma=_SIGMAS, levels=levels())
def blurring_keeps_torque(
    torque_map: Function, tolerance: float, side: int, sigma: float, levels: list[int]
) -> None:
    """A blurred square loses only its corners: ``4σ / side`` of its torque, at most."""
    side = 2 * side + 1
    image = square(side, levels)
    sharp = central_torque(torque_map, image, side + 4, side + 4)
    soft = central_torque(torque_map, blurred(image, sigma), side + 4, side + 4)
    require(sharp != 0, "a square has no torque")
    assert_close("the blurred torque", sharp, soft, 4 * sigma / side * abs(sharp) + tolerance)


@for_all("mst", "PROP-3", radius=st.integers(8, 16), levels=levels())
def resampling_keeps_descriptors(
    mst: Function, tolerance: float, radius: int, levels: list[int]
) -> None:
    """Enlarged three times with its patch, a smooth disc's descriptor moves by under a quarter."""
    image, described = blurred(disc(radius, levels), 0.7), []
    for times, shown in (1, image), (3, enlarged(image, 3)):
        middle, side = len(shown) // 2, (2 * radius + 3) * times
        patch = Patches(*np.array([[middle], [middle], [side], [side], [0], [0]]))
        described.append(np.asarray(mst(shown, patch, align=False)))
    length, moved = np.linalg.norm(described[0]), np.linalg.norm(described[1] - described[0])
    require(length > 1, f"a disc's descriptor has a length of only {length}")
    require(moved <= length / 4 + tolerance, f"the descriptor moved by {moved / length:.0%}")


@for_all("mtp", "PROP-4", side=st.integers(11, 21), levels=levels())
def the_strongest_square_patch_follows_the_shape(
    mtp: Function, tolerance: float, side: int, levels: list[int]
) -> None:
    """Among scales 4 pixels apart, a bright square's is within 5 of its side, and on its centre."""
    _require_fitting_patch(mtp, square(side, levels, margin=5), side, tolerance)


@for_all("mtp", "PROP-4", side=st.integers(7, 10), factor=st.integers(2, 3), levels=levels())
def the_strongest_patch_follows_a_resampled_shape(
    mtp: Function, tolerance: float, side: int, factor: int, levels: list[int]
) -> None:
    """It still is when the square has been enlarged bicubically."""
    image = enlarged(square(side, levels, margin=3), factor)
    _require_fitting_patch(mtp, image, side * factor, tolerance)


@for_all("mtp", "PROP-4", side=st.integers(15, 21), sigma=_SIGMAS, levels=levels())
def the_strongest_patch_follows_a_blurred_shape(
    mtp: Function, tolerance: float, side: int, sigma: float, levels: list[int]
) -> None:
    """Or blurred."""
    _require_fitting_patch(mtp, blurred(square(side, levels, margin=12), sigma), side, tolerance)


def _require_fitting_patch(mtp: Function, image: Array, side: int, tolerance: float) -> None:
    found = patches_of(mtp, image, scales=[s for s in range(7, 40, 4) if abs(s - side) < 11])
    found = found[(found.height == found.width) & (found.diagonal == 0)]
    require(len(found) > 0, "a square gives no square patch")
    best, middle = found[found.torque >= found.torque.max() - tolerance], (len(image) - 1) / 2
    off_centre = np.maximum(abs(best.row - middle), abs(best.col - middle))
    fits = (side - 1 <= best.height) & (best.height <= side + 5) & (off_centre <= 2.5)
    require(fits.any(), f"a square of side {side} has its strongest patch at {best[0]}")


@for_all("mtp", "PROP-10", degrees=st.integers(0, 359), width=st.integers(0, 3), levels=levels())
def a_straight_edge_gives_no_patch(
    mtp: Function, tolerance: float, degrees: int, width: int, levels: list[int]
) -> None:
    """At any angle, sharp or soft: its torque is about ¼ at most, which is under the threshold."""
    found = patches_of(mtp, straight_edge(degrees, width, levels), scales=[3, 5, 9, 17])
    count = np.count_nonzero(abs(found.torque) >= THRESHOLD + tolerance)
    require(not count, f"a straight edge at {degrees}° gives {count} patches")


@for_all(
    "torque_map", "PROP-11", radius=st.integers(10, 20), salt=st.integers(0, 999), levels=levels()
)
def a_circle_beats_scattered_edgels(
    torque_map: Function, tolerance: float, radius: int, salt: int, levels: list[int]
) -> None:
    """Xu et al.'s Fig. 2: as much edge in no order has under a third of a circle's torque."""
    circle, scattered = (
        central_torque(torque_map, image, 2 * radius + 3, 2 * radius + 3)
        for image in (disc(radius, levels), scattered_edgels(radius, salt, levels))
    )
    message = f"a circle has the torque {circle}, and scattered edgels {scattered}"
    require(circle > 0 and abs(scattered) < circle / 3 + tolerance, message)


@for_all("torque_map", "PROP-5", image=images(), window=windows(), turn=_TURNS)
def turning_and_mirroring_move_torque(
    torque_map: Function, tolerance: float, image: Array, window: Values, turn: list[int]
) -> None:
    """The map of a turned image, for the turned window, is the turned map."""
    expected = turned(map_of(torque_map, image, **window), turn)
    height, width = turned_sides(turn, **window)
    actual = map_of(torque_map, turned(image, turn), int(height), int(width), window["diagonal"])
    assert_close("turned torque", expected, actual, tolerance)


@for_all("mtp", "PROP-5", image=images(16), turn=_TURNS)
def turning_and_mirroring_move_patches(
    mtp: Function, tolerance: float, image: Array, turn: list[int]
) -> None:
    """The patches of a turned image are the turned patches, plateaus included."""
    expected = turned_patches(patches_of(mtp, image), image, turn)
    same_patches(expected, patches_of(mtp, turned(image, turn)), tolerance)


@for_all("mst", "PROP-5", scene=_DESCRIBED, quarters=st.integers(1, 3))
def aligned_descriptors_survive_a_quarter_turn(
    mst: Function, tolerance: float, scene: Values, quarters: int
) -> None:
    """Even for a symmetric patch, whose edges' centroid points nowhere."""
    image, patches, turn = scene["image"], scene["patches"], [quarters, False]
    after = mst(turned(image, turn), turned_patches(patches, image, turn), align=True)
    same_descriptors(mst(image, patches, align=True), after, tolerance, align=True)


@for_all("torque_map", "PROP-6", a=st.integers(4, 20), b=st.integers(4, 20), levels=levels())
def a_rectangle_has_its_closed_form(
    torque_map: Function, tolerance: float, a: int, b: int, levels: list[int]
) -> None:
    """A bright a × b rectangle anywhere inside the patch, with this specification's edges."""
    height, width = (a | 1) + 4, (b | 1) + 6
    expected = (128 * a * b - 38 * (a + b) - 180) / (128 * height * width)
    actual = central_torque(torque_map, drawn(np.ones((a, b)), levels), height, width)
    assert_close("a rectangle's torque", expected, actual, 1e-15 + tolerance)


@for_all("torque_map", "PROP-7", radius=st.integers(6, 20), levels=levels())
def a_disc_has_its_closed_form(
    torque_map: Function, tolerance: float, radius: int, levels: list[int]
) -> None:
    """A bright disc in its patch has about ``2√2·r² / area``, with this specification's edges."""
    side, r = 2 * radius + 1, radius + 0.5
    ideal = 2 * 2**0.5 * r**2 / (side + 2) ** 2
    actual = central_torque(torque_map, disc(radius, levels), side + 2, side + 2)
    assert_close("a disc's torque", ideal, actual, 0.05 * ideal + tolerance)


@for_all("lloyd", "PROP-8", given=arguments("lloyd"))
def a_lloyd_step_never_raises_the_inertia(lloyd: Function, tolerance: float, given: Values) -> None:
    """From any centres, empty ones included."""
    points, centres = given["points"], given["centres"]
    before, after = (
        ((points[:, None] - each) ** 2).sum(axis=2).min(axis=1).sum()
        for each in (centres, np.asarray(lloyd(points, centres)))
    )
    require(after <= before + 1e-12 + tolerance, f"the inertia rose from {before} to {after}")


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
    still, moved = map(dogrsa, placed(image, shift))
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
    small, large = (dogrsa(drawn(np.ones((s, 2 * s)), levels)) for s in (side, side + more))
    distance = 1 - np.minimum(small, large).sum() / 3
    assert_close("distance", 0, distance, 1.6 / side + 1.6 / (side + more) + tolerance)


@for_all("dogrsa_polar", "POLAR-11", image=images(), turn=_TURNS)
def turning_changes_only_the_polar_phases(
    dogrsa_polar: Function, tolerance: float, image: Array, turn: list[int]
) -> None:
    """A quarter turn multiplies harmonic ``k`` by ``iᵏ``, and turning upside down conjugates it."""
    quarters, flipped = turn
    changed = np.rot90(np.flipud(image) if flipped else image, quarters).copy()
    before, after = (np.array(dogrsa_polar(each), float) for each in (image, changed))
    require(before.shape == (LENGTH,), f"a signature of shape {before.shape}")
    harmonics = before.view(complex).reshape(len(SECTOR_HARMONICS), -1)
    harmonics = (harmonics.conj() if flipped else harmonics) * 1j ** (quarters * SECTOR_HARMONICS)[
        :, None
    ]
    assert_close("turned signature", harmonics.ravel().view(float), after, 1e-6 + tolerance)


@for_all("dogrsa_polar", "POLAR-11", image=images(), shift=shifts())
def moving_and_inverting_keep_the_polar_signature(
    dogrsa_polar: Function, tolerance: float, image: Array, shift: list[int]
) -> None:
    """For an object within a plain background."""
    still, moved = placed(image, shift)
    assert_close("signature", dogrsa_polar(still), dogrsa_polar(255 - moved), 1e-6 + tolerance)


@for_all("intersection_distance", "PROP-9", given=arguments("intersection_distance"))
def intersection_is_zero_on_itself_and_at_most_one(
    intersection_distance: Function, tolerance: float, given: Values
) -> None:
    """For any histograms, and a query that is not empty. Sevenths make the sums inexact."""
    query = (given["query"] + 1) / 7
    distances = np.asarray(intersection_distance(query, np.vstack([query, given["stored"] / 7])))
    assert_close("distance to itself", 0, distances[0], tolerance)
    assert_close("distance", np.full(len(distances), 0.5), distances, 0.5 + tolerance)
    require(distances.min() >= -tolerance, f"a distance is {distances.min()}")
