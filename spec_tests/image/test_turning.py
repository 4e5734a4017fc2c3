import numpy as np
import pytest
from PIL import Image

from refimpl.image.turning import turned, turned_copies
from spec_tests.support import drawn

IMAGE = drawn(1)[0][2]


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


def test_the_copies_are_the_image_and_its_mirror_at_every_eighth_of_a_turn():
    copies = turned_copies(IMAGE)
    assert len(copies) == 16
    assert np.array_equal(copies[0], IMAGE)
    for side in (IMAGE, np.fliplr(IMAGE)):
        for degrees in range(0, 360, 45):
            wanted = turned(side, degrees).astype(int)
            alike = [c for c in copies if c.shape == wanted.shape and abs(c - wanted).max() <= 1]
            assert len(alike) == 1


def test_an_angle_that_is_no_number_is_refused():
    with pytest.raises(ValueError, match="finite"):
        turned(IMAGE, np.nan)
