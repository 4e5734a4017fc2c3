"""Every property holds for the reference, and fails for an implementation that breaks it."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import Phase, settings

import refimpl
from refimpl import testing
from refimpl.conformance.operations import OPERATIONS
from refimpl.testing import PROPERTIES, Mismatch, properties
from spec_tests.plain import torque as plain

UNTHINNED = partial(refimpl.torque_map, thin=False)


def reference(name):
    return getattr(refimpl, PROPERTIES[name].op)


@pytest.mark.parametrize("name", PROPERTIES)
def test_the_reference_has_the_property(name):
    PROPERTIES[name](reference(name))


def map_then(change):
    return lambda *given, **named: change(refimpl.torque_map(*given, **named))


def patches_then(change):
    return lambda *given, **named: change(refimpl.mtp(*given, **named))


def signature_plus(term):
    return lambda image: refimpl.dogrsa(image) + term(image)


def upright(image, patches, align=True):
    return refimpl.mst(image, patches, align=False)


def placed(image, patches, align=True):
    return refimpl.mst(image, patches, align=align) * (1 + patches.col[:, None])


HALVED = patches_then(lambda p: replace(p, height=p.height // 2, width=p.width // 2))

WRONG = {
    "translation_shifts_torque": map_then(lambda m: m * np.arange(m.shape[1])),
    "translation_shifts_patches": patches_then(lambda p: p[p.col % 2 == 0]),
    "translation_keeps_descriptors": placed,
    "bright_shapes_have_positive_torque": map_then(np.negative),
    "inversion_negates_torque": map_then(abs),
    "inversion_swaps_bright_and_dark_patches": patches_then(lambda p: p[p.torque > 0]),
    "redrawing_larger_keeps_torque": lambda image, h, w: refimpl.torque_map(image, h, w) * h,
    "resampling_keeps_thinned_torque": UNTHINNED,
    "blurring_keeps_torque": UNTHINNED,
    "resampling_keeps_descriptors": partial(refimpl.mst, thin=False),
    "inversion_negates_descriptors": lambda *given, **named: abs(refimpl.mst(*given, **named)),
    "the_strongest_square_patch_follows_the_shape": HALVED,
    "the_strongest_patch_follows_a_resampled_shape": HALVED,
    "the_strongest_patch_follows_a_blurred_shape": HALVED,
    "a_straight_edge_gives_no_patch": partial(refimpl.mtp, thin=False),
    "a_circle_beats_scattered_edgels": lambda image, h, w: 0 * image + image.std() ** 0.1,
    "turning_changes_only_the_polar_phases": lambda image: abs(refimpl.dogrsa_polar(image)),
    "moving_and_inverting_keep_the_polar_signature": lambda i: refimpl.dogrsa_polar(i) * i.mean(),
    "turning_and_mirroring_move_torque": map_then(lambda m: np.roll(m, 1, axis=1)),
    "turning_and_mirroring_move_patches": patches_then(lambda p: p[p.height >= p.width]),
    "aligned_descriptors_survive_a_quarter_turn": upright,
    "a_rectangle_has_its_closed_form": map_then(lambda m: 2 * m),
    "a_disc_has_its_closed_form": UNTHINNED,
    "a_lloyd_step_never_raises_the_inertia": lambda p, c: 3 * refimpl.lloyd(p, c) + 1,
    "llc_weights_sum_to_one": lambda *a, **k: (w := refimpl.llc(*a, **k)[0], np.ones(w.shape)),
    "translation_keeps_the_signature": signature_plus(lambda i: np.argmax(i != i[0, 0])),
    "inversion_keeps_the_signature": signature_plus(np.mean),
    "mirroring_permutes_the_signature": lambda image: np.roll(refimpl.dogrsa(image), 1),
    "redrawing_larger_keeps_the_signature": lambda image: refimpl.dogrsa(image) / len(image),
    "intersection_is_zero_on_itself_and_at_most_one": lambda q, s: abs(q - s).sum(axis=1),
}


def without_shrinking(examples):
    before = settings.get_current_profile_name()
    settings.register_profile(
        "unshrunk", settings(), phases=[Phase.generate], max_examples=examples
    )
    settings.load_profile("unshrunk")
    yield
    settings.load_profile(before)


@pytest.fixture
def unshrunk():
    yield from without_shrinking(100)


@pytest.fixture
def brief():
    yield from without_shrinking(2)


@pytest.mark.parametrize("name", PROPERTIES)
def test_the_property_fails_for_a_wrong_implementation(name, unshrunk):
    with pytest.raises(Mismatch):
        PROPERTIES[name](WRONG[name])


def lazily(op, change):
    """The reference, with `change` applied to each of its results."""

    def function(*given, **named):
        results = OPERATIONS[op].named(getattr(refimpl, op)(*given, **named))
        changed = {name: change(values) for name, values in results.items()}
        return changed if len(changed) > 1 else changed[OPERATIONS[op].results]

    return function


@pytest.mark.parametrize("tolerance", [0, 0.05])
@pytest.mark.parametrize("name", PROPERTIES)
def test_the_property_fails_for_an_implementation_that_ignores_its_input(name, tolerance, brief):
    op = PROPERTIES[name].op
    for change in [lambda each: each[:0]] if op == "mtp" else [np.zeros_like, np.ones_like]:
        with pytest.raises(Mismatch):
            PROPERTIES[name](lazily(op, change), tolerance)


@pytest.mark.parametrize("tolerance", [0, 2**-7, 0.05])
@pytest.mark.parametrize(
    "name", ["translation_shifts_patches", "turning_and_mirroring_move_patches"]
)
def test_a_detector_that_puts_every_patch_at_the_origin_fails(name, tolerance, unshrunk):
    with pytest.raises(Mismatch):
        PROPERTIES[name](
            patches_then(lambda p: replace(p, row=0 * p.row, col=0 * p.col)), tolerance
        )


def canny_torque(image, height, width, diagonal=False):
    """Another faithful reading of the paper: Canny's edges, and real forces summed in float32."""
    d_row, d_col = (cv2.Sobel(image, cv2.CV_32F, *order) for order in [(0, 1), (1, 0)])
    on = cv2.Canny(image, 50, 150, L2gradient=True) > 0
    force = 64 * on * np.array([d_col, -d_row]) / np.hypot(d_row, d_col).clip(1)
    sums = plain.torque_sums(force.astype(np.float32), height, width, diagonal)
    return plain.normalise(sums, height, width, diagonal)


@pytest.mark.parametrize(
    "holds",
    [
        properties.translation_shifts_torque,
        properties.bright_shapes_have_positive_torque,
        properties.inversion_negates_torque,
        properties.redrawing_larger_keeps_torque,
    ],
    ids=lambda each: each.claim.__name__,
)
def test_the_papers_properties_hold_with_another_edge_detector(holds):
    holds(canny_torque, tolerance=0.05)


def test_properties_obey_the_callers_settings(unshrunk):
    calls = []
    properties.inversion_keeps_the_signature(lambda i: calls.append(1) or refimpl.dogrsa(i))
    assert len(calls) == 2 * 100 + 2  # The last two show that it does not ignore its input.


def test_a_tolerance_admits_only_errors_within_it(unshrunk):
    slightly_off = map_then(lambda m: m + 1e-4)
    testing.assert_conforms("torque_map", slightly_off, tolerance=2e-4)
    with pytest.raises(Mismatch, match=r"TORQUE-6.*torque\[0, 0\]: expected"):
        testing.assert_conforms("torque_map", slightly_off, tolerance=5e-5)


def test_assert_conforms_tries_real_sizes_large_ones_and_the_users_images():
    def unless(wrong):
        return lambda image: tuple(each + wrong(image) for each in refimpl.gradient(image))

    wide, huge = unless(lambda i: i.shape[1] > 256), unless(lambda i: i.size > 10**6)
    testing.assert_conforms("gradient", wide, real_sizes=False)
    with pytest.raises(Mismatch, match=r"shrunk from .* to rows = 1, cols = 257"):
        testing.assert_conforms("gradient", wide)
    with pytest.raises(Mismatch, match="gradient/large-1031x1100"):
        testing.assert_conforms("gradient", huge, real_sizes=False, large=True)
    with pytest.raises(Mismatch, match="gradient/image-0"):
        testing.assert_conforms("gradient", wide, real_sizes=False, images=[np.eye(280)])
