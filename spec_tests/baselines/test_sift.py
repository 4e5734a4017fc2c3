import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from refimpl.baselines.sift import dense_sift
from spec_tests.plain import sift as plain

TOLERANCE = 1e-5  # SIFT-6: float32 sums of a few hundred terms.


def noise(shape, levels=256):
    return np.random.default_rng(0).integers(0, levels, shape, np.uint8)


@pytest.mark.parametrize("levels", [6, 256], ids=["faint", "strong"])
@pytest.mark.parametrize(
    ("shape", "size", "step"),
    [((16, 16), 16, 8), ((21, 28), 16, 8), ((13, 9), 4, 3), ((15, 20), 7, 5), ((17, 22), 10, 12)],
)
def test_dense_sift_equals_the_plain_loop(shape, size, step, levels):
    """SIFT-1, SIFT-2, SIFT-3, SIFT-4, SIFT-5, SIFT-6."""
    image = noise(shape, levels)
    descriptors, row, col = dense_sift(image, size=size, step=step)
    expected = plain.dense_sift(image, size=size, step=step)
    assert descriptors.dtype == np.float32
    assert_allclose(descriptors, expected[0], rtol=0, atol=TOLERANCE)
    assert_array_equal((row, col), expected[1:])


@pytest.mark.parametrize("size", [12, 16, 32])
def test_descriptors_agree_with_opencv_on_photographs(data, size):
    """SIFT-7."""
    cosines = []
    for name in ["airplanes", "chair", "elephant", "sunflower"]:
        image = cv2.imread(str(data / "caltech101" / name / "image_0001.jpg"), cv2.IMREAD_GRAYSCALE)
        ours, row, col = dense_sift(image, size=size)
        points = [cv2.KeyPoint(c, r, size / 6, 0) for r, c in np.c_[row, col].astype(float)]
        _, theirs = cv2.SIFT_create(sigma=0.7).compute(image, points)
        whole = np.linalg.norm(ours, axis=1) > 1 - TOLERANCE
        cosines.extend(np.vecdot(ours, theirs)[whole] / np.linalg.norm(theirs[whole], axis=1))
    assert np.median(cosines) > 0.98
    assert np.percentile(cosines, 1) > 0.9


@pytest.mark.parametrize("turns", range(4))
def test_directions_count_anticlockwise_from_the_right(turns):
    """SIFT-2."""
    ramp = np.rot90(np.tile(np.arange(0, 200, 5, np.uint8), (40, 1)), turns)
    descriptors, _, _ = dense_sift(ramp)
    lengths = np.linalg.norm(descriptors.reshape(-1, 16, 8), axis=1)
    assert_allclose(lengths, np.tile(np.eye(8)[2 * turns], (16, 1)), atol=TOLERANCE)


def test_noise_of_one_grey_level_is_not_amplified():
    """SIFT-5."""
    descriptors, _, _ = dense_sift(100 + noise((60, 60), 2))
    assert 0 < np.linalg.norm(descriptors, axis=1).max() < 0.1


def test_a_blank_image_gives_zeros():
    """SIFT-5."""
    assert_array_equal(dense_sift(np.full((24, 32), 90, np.uint8))[0], np.zeros((6, 128)))


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 15), (15, 15)])
def test_an_image_smaller_than_the_patch_has_no_descriptors(shape):
    """SIFT-1."""
    assert [part.shape for part in dense_sift(noise(shape))] == [(0, 128), (0,), (0,)]


def test_the_last_patch_of_3000_pixels_equals_that_of_its_corner():
    """SIFT-1, SIFT-3."""
    image = noise((3000, 3000))
    descriptors, row, col = dense_sift(image)
    assert (len(descriptors), row[-1], col[-1]) == (374**2, 2992, 2992)
    assert_allclose(descriptors[-1], plain.dense_sift(image[-24:, -24:])[0][-1], atol=TOLERANCE)


@pytest.mark.parametrize(("size", "step"), [(3, 8), (16, 0)])
def test_a_patch_under_four_pixels_or_a_step_under_one_is_refused(size, step):
    """SIFT-1."""
    with pytest.raises(ValueError, match="at least"):
        dense_sift(noise((20, 20)), size=size, step=step)
