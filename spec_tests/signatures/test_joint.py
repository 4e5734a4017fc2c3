import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from refimpl.image import draw
from refimpl.signatures.joint import dogrsa_joint, joint_histogram
from spec_tests.plain import joint as plain

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=12)
IMAGES = arrays(bool, SHAPES) | arrays(np.uint8, SHAPES)
TOLERANCE = 1e-7  # JOINT-7: the square root turns a rounding error of 1e-16 near zero into 1e-8.


@given(IMAGES)
def test_the_joint_signature_equals_the_plain_loop(image):
    """JOINT-1, JOINT-2, JOINT-3, JOINT-4, JOINT-5, JOINT-6, JOINT-7."""
    assert_allclose(dogrsa_joint(image), plain.dogrsa_joint(image), rtol=0, atol=TOLERANCE)


def test_edges_beyond_the_grid_count_in_its_outer_cells():
    """JOINT-4: the dot is over two spreads from the centroid."""
    image = draw.disc((60, 60), (12, 12), 8) | draw.disc((60, 60), (55, 55), 0)
    signature = dogrsa_joint(image)
    assert signature.reshape(8, 8, 8)[7, 7].any()
    assert_allclose(signature, plain.dogrsa_joint(image), rtol=0, atol=TOLERANCE)


def test_no_gradient_is_near_the_limit_of_an_orientation_bin():
    """JOINT-3: by symmetry, the two limits under 45° stand for all."""
    run = np.arange(1, 9 * 1020 + 1)
    for limit in np.radians([11.25, 33.75]):
        assert abs(np.arctan2(np.rint(run * np.tan(limit)), run) - limit).min() > 5e-9


def test_the_sides_of_a_square_fill_the_cells_that_they_cross():
    """JOINT-4, JOINT-5: the spread is side / √6, so the sides lie at places 3.5 ± √6."""
    cells = dogrsa_joint(draw.rectangle((3000, 3000), (10, 10), 2980, 2980)).reshape(8, 8, 8)
    beyond = np.sqrt(6) - 1.5  # The share of the side that goes to cell 1 rather than cell 2.
    across = np.array([0, beyond, 1 - beyond, 0, 0, 1 - beyond, beyond, 0])
    assert_allclose(cells[3, :, 0] ** 2 / (cells[3, :, 0] ** 2).sum(), across / 2, atol=1e-4)
    assert not cells[3, :, 1:].any()
    assert_allclose(cells[..., 4], cells[..., 0].T, atol=TOLERANCE)
    assert cells.sum() == pytest.approx(1)


@given(IMAGES)
def test_mirroring_reverses_the_cells_and_negates_the_orientations(image):
    """JOINT-8."""
    cells = dogrsa_joint(image).reshape(8, 8, 8)[..., -np.arange(8)]
    assert_allclose(dogrsa_joint(image[:, ::-1]), cells[:, ::-1].ravel(), rtol=0, atol=TOLERANCE)
    assert_allclose(dogrsa_joint(image[::-1]), cells[::-1].ravel(), rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (40, 50)])
def test_a_blank_image_gives_zeros(shape):
    """JOINT-7."""
    assert_array_equal(dogrsa_joint(np.full(shape, 90, np.uint8)), np.zeros(512), strict=True)


def test_one_edge_pixel_is_shared_by_the_four_middle_cells():
    """JOINT-4: its spread is zero."""
    zero = np.zeros(1, int)
    counts = joint_histogram(zero, zero, np.array([5]), np.array([8.0]))
    assert_array_equal(counts[3:5, 3:5, 5], [[2, 2], [2, 2]])
