from itertools import product

import numpy as np
import pytest
from hypothesis import given
from PIL import Image

import refimpl
from refimpl.image import draw
from refimpl.kernels.windows import Window, reach
from refimpl.testing import strategies
from refimpl.torque.patches import ASPECTS, nearest_odd
from spec_tests.plain import torque as plain
from spec_tests.support import drawn


@given(strategies.images(), strategies.windows())
def test_naive_equals_integral_torque_bit_for_bit(image, window):
    """TORQUE-3, TORQUE-5."""
    fast, naive = refimpl.torque_map(image, **window), refimpl.naive_torque_map(image, **window)
    assert fast.dtype == np.float64
    assert fast.tobytes() == naive.tobytes()


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("aspect", ASPECTS)
def test_naive_equals_integral_torque_for_every_shape(aspect, diagonal):
    force = refimpl.forces(*refimpl.edges(drawn(1)[0][0]))
    for height, width in refimpl.windows([3, 7, 20, 47], aspect, diagonal):
        fast = refimpl.torque_sums(force, height, width, diagonal=diagonal)
        naive = refimpl.naive_torque_sums(force, height, width, diagonal=diagonal)
        assert np.array_equal(fast, naive)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize(
    "side", [7, 9, 11, 13, 15, 19, 21, 23, 403, 405, 407, 583, 585, 587, 811, 815]
)
def test_the_greatest_possible_sum_fits_the_integers_chosen_for_it(side, diagonal):
    """Every force is at its longest and turns the same way, at sides where the dtype changes."""
    far = reach(Window(side, side, diagonal))[0]
    row, col = np.indices((2 * far + 1,) * 2) - far
    force = 64 * np.array([-np.sign(col), np.sign(row)])
    expected = plain.patch_sum(force, far, far, side, side, diagonal)
    assert refimpl.torque_sums(force, side, side, diagonal=diagonal)[far, far] == expected
    smaller = nearest_odd(side / 2 ** (1 / 3))  # Its largest scale is about this window.
    patches = refimpl.Patches(far, far, smaller, smaller, diagonal, 0)
    *_, height, width = refimpl.samples(smaller, smaller, diagonal)[-1]
    expected = plain.patch_sum(force, far, far, height, width, diagonal)
    [descriptor] = refimpl.describe(force, patches)
    assert descriptor[-1] == refimpl.normalise(expected, height, width, diagonal)


@pytest.mark.parametrize("diagonal", [False, True])
def test_torque_is_exact_on_a_3000_pixel_image(diagonal):
    row, col = np.indices((3000, 3000), sparse=True)
    image = (255 - 16 * (np.hypot(row - 1490, col - 1510).astype(int) % 16)).astype(np.uint8)
    force = refimpl.forces(*refimpl.edges(image, c=0.05))
    small = refimpl.torque_sums(force, 3, 5, diagonal=diagonal)
    assert np.array_equal(small, refimpl.naive_torque_sums(force, 3, 5, diagonal=diagonal))
    large = refimpl.torque_sums(force, 2001, 1401, diagonal=diagonal)
    assert abs(large).max() > 2**32
    for centre in [(1490, 1510), (2999, 0)]:
        assert large[centre] == plain.patch_sum(force, *centre, 2001, 1401, diagonal)


def test_a_window_far_larger_than_the_image_costs_no_more():
    image = drawn(1)[0][0]
    side = 10**9 + 1
    assert np.array_equal(
        refimpl.torque_map(image, side, 3), refimpl.naive_torque_map(image, side, 3)
    )


@pytest.mark.parametrize("turns", [0, 1])
def test_a_long_window_on_a_long_thin_image_costs_no_more(turns):
    force = refimpl.forces(*refimpl.edges(np.rot90(draw.noise((200_000, 4), 0, 255), turns)))
    window, centre = (150_001, 3)[:: 1 - 2 * turns], (90_000, 2)[:: 1 - 2 * turns]
    assert refimpl.torque_sums(force, *window)[centre] == plain.patch_sum(
        force, *centre, *window, False
    )


@pytest.mark.parametrize("side", [0, 4, -3, 3.0])
@pytest.mark.parametrize("torque_map", [refimpl.torque_map, refimpl.naive_torque_map])
def test_a_window_with_no_centre_is_refused(torque_map, side):
    with pytest.raises(ValueError, match="odd positive integers"):
        torque_map(np.eye(9), side, 3)


@pytest.mark.parametrize("force", [np.full((2, 3, 4), 0.5), np.full((2, 3, 4), 65), np.eye(3)])
@pytest.mark.parametrize("torque_sums", [refimpl.torque_sums, refimpl.naive_torque_sums])
def test_forces_that_could_overflow_or_be_truncated_are_refused(torque_sums, force):
    with pytest.raises(ValueError, match="forces"):
        torque_sums(force, 3, 3)


@pytest.mark.parametrize("torque_map", [refimpl.torque_map, refimpl.naive_torque_map])
def test_a_diagonal_window_that_needs_too_much_memory_is_refused(torque_map):
    with pytest.raises(ValueError, match="limit of 8388608 pixels"):
        torque_map(draw.noise((20, 5000), 0, 255), 10_001, 10_001, True)


@pytest.mark.parametrize("window", [(10_001, 3), (5, 10_001), (10**9 + 1, 41)])
def test_a_long_narrow_diagonal_window_on_a_thin_image_is_exact(window):
    force = refimpl.forces(*refimpl.edges(draw.noise((20, 5000), 0, 255)))
    sums = refimpl.torque_sums(force, *window, True)
    for centre in [(0, 2500), (19, 40), (7, 4999)]:
        assert sums[centre] == plain.patch_sum(force, *centre, *window, True)


def test_too_many_patches_to_describe_are_refused_at_once():
    patches = refimpl.Patches(*np.full((6, 300_000), 3))
    with pytest.raises(ValueError, match=r"limit of 258264 \(750 MB"):
        refimpl.mst(np.eye(9), patches)


@pytest.mark.parametrize("number", [np.int8, np.uint8, np.int16, np.uint64])
@pytest.mark.parametrize("diagonal", [False, True])
def test_numpy_integers_of_any_width_mean_what_pythons_do(number, diagonal):
    image = drawn(1)[0][0]
    for function, first in (refimpl.torque_map, image), (refimpl.normalise, 10**6):
        narrow = function(first, number(21), number(127), diagonal)
        assert np.array_equal(narrow, function(first, 21, 127, diagonal=diagonal))
    narrow = refimpl.samples(number(21), number(127), diagonal)
    assert np.array_equal(narrow, refimpl.samples(21, 127, diagonal=diagonal))
    assert refimpl.default_scales(number(120), number(127)) == refimpl.default_scales(120, 127)
    narrow = refimpl.mtp(image, scales=np.array([9, 40], number), limit=number(100))
    assert np.array_equal(narrow.torque, refimpl.mtp(image, scales=[9, 40], limit=100).torque)
    narrow = refimpl.dogrsa(image, orientations=number(100), radii=number(100), slopes=number(100))
    assert np.array_equal(narrow, refimpl.dogrsa(image, orientations=100, radii=100, slopes=100))


def test_an_extremum_over_all_sizes_must_also_beat_distant_ones():
    """MTP-3."""
    torque = np.array([0.5, 0.1, 0.4, 0.1, -0.6, 0]).reshape(-1, 1, 1)
    assert refimpl.extrema(torque)[0].tolist() == [0, 2, 4]
    assert refimpl.extrema(torque, all_sizes=True)[0].tolist() == [0, 4]


def test_a_drawn_square_is_found_once_at_its_centre():
    """MTP-5."""
    patches = refimpl.mtp(draw.rectangle((200, 240), (70, 95), 41, 41))
    squares = patches[(patches.height == patches.width) & ~patches.diagonal]
    best = squares[squares.torque == squares.torque.max()]
    assert (best.row.tolist(), best.col.tolist(), best.height.tolist()) == ([90], [115], [51])
    assert len(patches) < 4000


@pytest.mark.parametrize("across", [0, 1])
def test_stripes_and_chequerboards_give_a_bounded_number_of_patches(across):
    row, col = np.indices((120, 150))
    image = (col // 4 + across * (row // 4)) % 2
    assert 0 < len(refimpl.mtp(image, threshold=0.1)) < 10 * image.size
    assert len(refimpl.mtp(image, threshold=0.1, limit=500)) < image.size


def test_a_limit_keeps_an_even_subset_of_a_photograph_and_survives_a_turn(photos):
    """MTP-7."""
    image = photos[1]
    every, some = refimpl.mtp(image), refimpl.mtp(image, limit=3000)
    assert 3000 <= len(some) < 3050
    assert set(zip(*some.columns().values(), strict=True)) < set(
        zip(*every.columns().values(), strict=True)
    )
    assert abs(some.torque).mean() == pytest.approx(abs(every.torque).mean(), rel=0.1)
    turned = refimpl.mtp(255 - np.rot90(image), limit=3000)
    assert sorted(-turned.torque) == sorted(some.torque)


@pytest.mark.parametrize("align", [False, True])
def test_descriptors_read_off_maps_equal_those_sampled_one_by_one(align):
    """MST-3, MST-7: a window with many patches takes one route, and a lone patch the other."""
    image = drawn(1)[0][2]
    patches = refimpl.mtp(image)
    descriptors = refimpl.mst(image, patches, align=align)
    assert descriptors.shape == (len(patches), 363)
    assert np.array_equal(descriptors[:, 361], patches.torque)
    force = refimpl.forces(*refimpl.edges(image))
    for i in range(0, len(patches), len(patches) // 20):
        assert np.array_equal(descriptors[[i]], refimpl.mst(image, patches[i], align=align))
        assert np.array_equal(descriptors[[i]], plain.describe(force, patches[i], align))


@pytest.mark.parametrize("diagonal", [False, True])
def test_every_size_that_may_be_read_off_maps_can_be(diagonal, monkeypatch):
    force = refimpl.forces(*refimpl.edges(drawn(1)[0][2][:40, :60]))
    height, width = np.array([*product(range(1, 70, 4), range(1, 70, 2))]).T
    row, col = np.random.default_rng(0).integers(40, size=(2, len(height)))
    patches = refimpl.Patches(row, col, height, width, np.full(len(row), diagonal), 0.0 * row)
    monkeypatch.setattr("refimpl.kernels.stencils.CROWD", 0)
    directly = refimpl.describe(force, patches)
    monkeypatch.setattr("refimpl.kernels.stencils.CROWD", 10**6)
    assert np.array_equal(refimpl.describe(force, patches), directly)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.uint32, np.uint64])
def test_patches_describe_alike_in_any_integers(dtype):
    image, fields = drawn(1)[0][0], np.array([[20, 30], [25, 35], [9, 101], [15, 99]])
    given, wide = (refimpl.Patches(*fields.astype(t), [0, 1], [0, 0]) for t in (dtype, int))
    force = refimpl.forces(*refimpl.edges(image))
    expected = plain.describe(force, wide, True)
    assert np.array_equal(refimpl.mst(image, given), expected)
    upright = refimpl.mst(image, given, align=False)
    assert np.array_equal(refimpl.aligned(force, given, upright), expected)


def test_a_patch_between_pixels_is_refused():
    with pytest.raises(ValueError, match="whole numbers"):
        refimpl.mst(np.eye(9), refimpl.Patches(4.5, 4, 3, 3, False, 0))


@pytest.mark.parametrize("shape", [(0, 3, 3), (3, 3)])
def test_extrema_refuses_what_is_not_a_stack_of_maps(shape):
    with pytest.raises(ValueError, match="windows, rows, cols"):
        refimpl.extrema(np.zeros(shape))


def test_patches_of_another_image_are_refused():
    image = drawn(1)[0][0]
    with pytest.raises(ValueError, match="outside"):
        refimpl.mst(image[:20], refimpl.mtp(image))


@pytest.mark.parametrize("options", [{"limit": 0}, {"threshold": 0}, {"c": 2}])
def test_senseless_parameters_are_refused(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} "):
        refimpl.mtp(drawn(1)[0][0], **options)


def test_edge_parameters_reach_every_chain():
    image, options = drawn(1)[0][0], {"c": 0.3, "thin": True}
    force = refimpl.forces(*refimpl.edges(image, **options))
    expected = refimpl.normalise(refimpl.torque_sums(force, 5, 7), 5, 7)
    assert np.array_equal(refimpl.torque_map(image, 5, 7, **options), expected)
    assert np.array_equal(refimpl.naive_torque_map(image, 5, 7, **options), expected)
    patches = refimpl.mtp(image, **options)
    assert np.array_equal(patches.torque, refimpl.detect(force).torque)
    assert np.array_equal(refimpl.mst(image, patches, **options), refimpl.describe(force, patches))


@pytest.mark.parametrize("thin", [False, True])
def test_patches_are_described_on_the_edges_that_they_were_found_on(thin):
    """MST-7: value 361 is the patch's own torque."""
    image = drawn(1)[0][0]
    patches = refimpl.mtp(image, thin=thin, c=0.4)[::3]
    assert np.array_equal(refimpl.mst(image, patches)[:, 361], patches.torque)
    assert not np.array_equal(refimpl.mst(image, patches, thin=not thin)[:, 361], patches.torque)


def test_bands_leave_no_seams(monkeypatch):
    image = drawn(1)[0][2]
    whole = refimpl.mtp(image, scales=[3, 12, 40])
    for module in ("maps", "sweeps"):
        monkeypatch.setattr(f"refimpl.kernels.{module}.BAND", 97)
    banded = refimpl.mtp(image, scales=[3, 12, 40])
    assert all(map(np.array_equal, whole.columns().values(), banded.columns().values()))


def test_one_straight_edge_gives_no_patch():
    """The paper's threshold of 0.3 is above the ¼ that one edgel's width of edge can reach."""
    row, col = np.indices((240, 300))
    assert len(refimpl.mtp(row - 120 > np.tan(np.radians(22)) * (col - 150))) == 0


def test_a_disc_has_nearly_the_torque_that_eq_6_gives():
    """A circle of unit forces sums to 2πr². A digital one has 0.9 edgels a unit of length."""
    torque = refimpl.torque_map(draw.disc((241, 301), (120, 150), 40), 83, 83)[120, 150]
    assert torque == pytest.approx(0.9 * np.pi * 40**2 / 83**2, rel=0.03)


@pytest.mark.parametrize("resampling", [Image.Resampling.BILINEAR, Image.Resampling.BICUBIC])
def test_enlarging_a_picture_four_times_keeps_its_torque(resampling):
    """Within the 0.9 to 1 edgels that a thinned contour has for each unit of its length."""
    disc = refimpl.shrink(draw.disc((488, 488), (243.5, 243.5), 160), 61)
    larger = np.array(Image.fromarray(disc).resize((244, 244), resampling))
    small, large = refimpl.torque_map(disc, 43, 43), refimpl.torque_map(larger, 173, 173)
    assert large.max() == pytest.approx(small.max(), rel=1 / 0.9 - 1)
