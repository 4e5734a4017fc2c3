import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from refimpl.image import draw
from refimpl.image.grey import grey
from refimpl.signatures.dogrsa import centroid, dogrsa, histogram, radius
from spec_tests.plain import dogrsa as plain

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=14)
# Masks are rich in ties: vertical gradients, diagonal offsets, pixels in the centroid's column.
IMAGES = arrays(bool, SHAPES) | arrays(np.uint8, SHAPES)
BINS = st.integers(1, 13)


def parts(signature):
    return np.split(signature, [5, 12])


def oblong(side):
    return draw.rectangle((side + 8, 2 * side + 8), (4, 4), side, 2 * side)


def ideal_oblong():
    """The three histograms of the outline of a 1 × 2 rectangle, from lengths along it."""
    mean = (np.sqrt(5) * 3 / 8 + np.arcsinh(2) / 8 + np.arcsinh(1 / 2) / 2) / 1.5
    near = np.sqrt((6 / 7 * mean) ** 2 - 1 / 4) / 1.5  # The share within the limit 6/7 · mean.
    radii = np.array([0, 1 - near, near, 0, near, 1 - near, 0]) / 2
    tangents = np.tan(np.radians([15, 30, 45, 60, 75]))
    walked = np.where(tangents < 1 / 2, tangents, 1.5 - 1 / (2 * tangents))
    quarter = np.diff([0, *walked, 1.5]) / 3
    return np.concatenate([[1 / 3, 0, 1 / 3, 0, 1 / 3], radii, quarter[::-1], quarter])


@given(IMAGES, BINS, BINS, BINS, st.sampled_from([0, 0.1, 0.5, 1]))
def test_dogrsa_equals_the_plain_loop_exactly(image, orientations, radii, slopes, c):
    """DOGRSA-1, DOGRSA-2, DOGRSA-3, DOGRSA-4, DOGRSA-5, DOGRSA-6, DOGRSA-7, DOGRSA-8, DOGRSA-9."""
    options = {"orientations": orientations, "radii": radii, "slopes": slopes, "c": c}
    expected = plain.dogrsa(grey(image), **options)  # The twin starts from grey levels.
    assert_array_equal(dogrsa(image, **options), expected, strict=True)


def test_the_defaults_equal_the_plain_loop_on_noise():
    """DOGRSA-1, DOGRSA-9."""
    image = np.random.default_rng(0).integers(0, 256, (31, 40), np.uint8)
    assert_array_equal(dogrsa(image), plain.dogrsa(image), strict=True)


def test_a_centroid_on_a_quarter_goes_to_the_whole_pixel():
    """DOGRSA-3."""
    assert centroid(np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1])) == (0, 2)


def test_a_radius_of_a_half_rounds_up():
    """DOGRSA-4."""
    assert radius(np.array([0, 1, 3, 2]), np.array([0, 0, 4, 2])).tolist() == [0, 1, 3, 1]


def test_a_value_on_a_limit_counts_half_each_way():
    """DOGRSA-8."""
    assert histogram(np.array([9, 1, -9, 0]), np.array([-1, 1])).tolist() == [1, 1.5, 1.5]


def test_angle_limits_are_far_from_rounding_the_other_way():
    """DOGRSA-7."""
    for bins in range(2, 361):
        scaled = 65536 * np.tan(np.radians(180 * np.arange(1, bins) / bins - 90))
        assert abs(scaled % 1 - 0.5).min() > 4e-6


def test_a_ring_has_one_radius_and_every_slope():
    """DOGRSA-5, DOGRSA-6."""
    shape, centre = (221, 221), (110, 110)
    _, radii, slopes = parts(dogrsa(draw.disc(shape, centre, 100) & ~draw.disc(shape, centre, 90)))
    assert radii.tolist() == [0, 0.5, 0, 0, 0, 0.5, 0]
    # On the pixel grid an edge is |cos| + |sin| times as long as its arc, which integrates to this.
    limits = np.radians(np.arange(0, 91, 15))
    quarter = np.diff(np.sin(limits) - np.cos(limits)) / 4
    assert_allclose(slopes, np.tile(quarter, 2), atol=1 / 400)  # Of some 3,000 pixels, 8.


def test_the_radius_is_positive_on_the_left():
    """DOGRSA-5: a lone dot is further from the centroid than the square to its right."""
    image = draw.rectangle((30, 90), (5, 65), 20, 20) | draw.disc((30, 90), (15, 5), 0)
    _, radii, _ = parts(dogrsa(image))
    assert (radii[0], radii[-1]) == (0, 8 / 168)


def test_angles_rise_clockwise_on_the_screen():
    """DOGRSA-2, DOGRSA-6: a band down to the right slopes at 37°, its gradient at -53°."""
    image = draw.polygon((100, 130), [(5, 5), (95, 125), (91, 125), (1, 5)])
    orientations, _, slopes = parts(dogrsa(image))
    assert orientations[:2].sum() > 0.9
    assert slopes.argmax() == 8


@pytest.mark.parametrize("side", [20, 21, 33, 64, 150, 401])
def test_a_rectangle_of_any_size_is_within_the_bound_of_its_outline(side):
    """DOGRSA-11."""
    assert abs(dogrsa(oblong(side)) - ideal_oblong()).sum() / 6 <= 1.6 / side


def test_a_rectangle_across_3000_pixels_is_still_within_the_bound():
    """DOGRSA-4, DOGRSA-11."""
    image = draw.rectangle((3000, 3000), (1500, 10), 1490, 2980)
    assert abs(dogrsa(image) - ideal_oblong()).sum() / 6 <= 1.6 / 1490


def test_millions_of_edge_pixels_do_not_overflow_the_centroid():
    """DOGRSA-3: stripes fill the picture, whose sum of columns is over 2³²."""
    image = np.tile(np.array([0, 255, 255, 0], np.uint8), (3000, 750))
    orientations, radii, slopes = parts(dogrsa(image))
    assert orientations.tolist() == [0, 0, 1, 0, 0]
    assert_array_equal(radii, radii[::-1])
    assert_allclose(slopes[6:9], np.diff(np.tan(np.radians([0, 15, 30, 45]))) / 4, atol=1 / 3000)


@given(IMAGES)
def test_mirroring_reverses_each_histogram(image):
    """DOGRSA-10."""
    orientations, radii, slopes = parts(dogrsa(image))
    assert_array_equal(dogrsa(image[:, ::-1]), [*orientations[::-1], *radii[::-1], *slopes[::-1]])
    assert_array_equal(dogrsa(image[::-1]), [*orientations[::-1], *radii, *slopes[::-1]])


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (40, 50)])
def test_a_blank_image_gives_zeros(shape):
    """DOGRSA-9."""
    assert_array_equal(dogrsa(np.full(shape, 90, np.uint8)), np.zeros(24), strict=True)


def test_one_edge_pixel_is_shared_between_the_end_bins():
    """DOGRSA-7, DOGRSA-8: its radius and every limit are zero, and its slope is 0 / 0."""
    orientations, radii, slopes = parts(dogrsa(np.array([[0, 100, 200]], np.uint8), c=1))
    assert orientations.tolist() == [0, 0, 1, 0, 0]
    assert radii.tolist() == [0.5, *[0] * 5, 0.5]
    assert slopes.tolist() == [0.5, *[0] * 10, 0.5]


@pytest.mark.parametrize("name", ["orientations", "radii", "slopes"])
def test_a_histogram_without_bins_is_refused(name):
    """DOGRSA-9."""
    with pytest.raises(ValueError, match="at least one bin"):
        dogrsa(oblong(4), **{name: 0})
