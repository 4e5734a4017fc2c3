import numpy as np
import pytest
from PIL import Image

from refimpl.image.turning import rounded, turned, turned_copies
from spec_tests.support import drawn

IMAGE = drawn(1)[0][2]
PHOTOGRAPH = np.random.default_rng(0).integers(0, 256, (48, 60), np.uint8)


@pytest.mark.parametrize("right_angles", [-1, 0, 1, 2, 7])
def test_a_right_angle_changes_no_level(right_angles):
    assert np.array_equal(turned(IMAGE, np.int16(90 * right_angles)), np.rot90(IMAGE, right_angles))


@pytest.mark.parametrize("degrees", [10, 45, 123.4, -60])
def test_a_turn_equals_pillows(degrees):
    plain = np.pad(IMAGE, 2, constant_values=200)
    ours = turned(plain, degrees)
    # Pillow keeps the frame, so it gets a wide one, of which ours is the middle.
    canvas = np.pad(plain, 40, constant_values=200)
    rows, cols = (np.array(canvas.shape) - ours.shape) / 2
    turn = Image.fromarray(canvas).rotate(
        degrees, Image.Resampling.BILINEAR, translate=(-cols, -rows), fillcolor=200
    )
    theirs = np.asarray(turn)[: ours.shape[0], : ours.shape[1]]
    assert np.abs(ours.astype(int) - theirs).max() <= 1


def test_a_turn_cuts_nothing_off():
    image = np.zeros((40, 90), np.uint8)
    image[:8, :8] = image[:8, -8:] = image[-8:, :8] = image[-8:, -8:] = 250
    assert turned(image, 30).sum() / image.sum() == pytest.approx(1, abs=0.01)


def test_a_plain_image_stays_plain():
    assert np.all(turned(np.full((1, 30), 77, np.uint8), 45) == 77)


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


def test_an_angle_that_is_no_number_is_refused():
    with pytest.raises(ValueError, match="finite"):
        turned(IMAGE, np.nan)
