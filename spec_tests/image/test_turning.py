import numpy as np
import pytest
from PIL import Image

from refimpl.image.turning import rounded, turned_copies

PHOTOGRAPH = np.random.default_rng(0).integers(0, 256, (48, 60), np.uint8)


def test_the_copies_are_the_rounded_image_and_its_mirror_at_every_thirty_degrees():
    disc, copies = rounded(PHOTOGRAPH), turned_copies(PHOTOGRAPH)
    assert len(copies) == 24
    assert np.array_equal(copies[0], disc)
    for face in (disc, np.fliplr(disc)):
        for degrees in range(0, 360, 30):
            turn = Image.fromarray(face).rotate(
                degrees, Image.Resampling.BILINEAR, fillcolor=int(disc[0, 0])
            )
            errors = [abs(copy - np.asarray(turn, int)).mean() for copy in copies]
            assert sum(error < 1 for error in errors) == 1


def test_no_copy_cuts_the_corners_off_an_object_on_a_plain_background():
    image = np.pad(np.full((40, 90), 250, np.uint8), 2)
    for copy in turned_copies(image):
        assert copy.sum() / image.sum() == pytest.approx(1, abs=0.01)
        assert not (copy[[0, -1]].any() or copy[:, [0, -1]].any())


def test_copies_are_shrunk_once_they_are_rounded():
    image = np.pad(np.full((40, 40), 250, np.uint8), 2)
    assert {copy.shape for copy in turned_copies(image, 44)} == {(44, 44)}


def test_a_rounded_photograph_keeps_its_middle_and_forgets_its_corners():
    square, spoilt = PHOTOGRAPH[:, :48], PHOTOGRAPH[:, :48].copy()
    spoilt[:6, :6] = spoilt[-6:, -6:] = 0
    assert np.array_equal(rounded(spoilt), rounded(square))
    assert np.array_equal(rounded(square)[10:38, 10:38], square[10:38, 10:38])


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (2, 2), (300, 1)])
def test_the_smallest_images_have_copies(shape):
    assert all(np.all(copy == 9) for copy in turned_copies(np.full(shape, 9, np.uint8)))
