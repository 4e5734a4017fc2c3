"""A failure says where the differences lie, and of what kind they are."""

import numpy as np
import pytest

from refimpl.conformance.compare import Mismatch, assert_close, assert_same_set
from refimpl.image.draw import noise

RIGHT = noise((90, 200), 1, 900) + 1.0


def changed(where, change):
    wrong = RIGHT.copy()
    wrong[where] = change(wrong[where])
    return wrong


@pytest.mark.parametrize(
    ("actual", "clue"),
    [
        (changed(np.s_[7:30], np.sqrt), "where: rows 7 to 29 of 90"),
        (changed(np.s_[:, -2:], np.sqrt), "columns 198, 199 of 200; all within 2 of the border"),
        (changed(np.s_[:, [63, 64, 127, 128]], np.sqrt), "all beside multiples of 64"),
        (changed(np.s_[80:], np.zeros_like), "all zero"),
        (-RIGHT, "the opposite sign"),
        (2 * RIGHT, "2 times the right ones"),
        (RIGHT + 3, "the right ones plus 3"),
        (RIGHT % 256, "multiples of 2^8"),
        (RIGHT * (1 + 1e-7), "single precision"),
        (RIGHT.T.reshape(RIGHT.shape), "column-major"),
        (np.roll(RIGHT, 1, axis=1), "the columns are off by one"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_each_kind_of_difference_is_named(actual, clue):
    with pytest.raises(Mismatch) as caught:
        assert_close("torque", RIGHT, actual)
    assert clue in str(caught.value)


def test_scattered_errors_get_no_made_up_cause():
    with pytest.raises(Mismatch) as caught:
        assert_close("torque", RIGHT, noise(RIGHT.shape, 2, 900))
    assert len(str(caught.value).splitlines()) == 1


def test_missing_detections_are_described_by_field():
    found = {"row": np.arange(40), "diagonal": np.arange(40) % 2}
    with pytest.raises(Mismatch, match="20 missing: row 1 to 39; diagonal 1"):
        assert_same_set(found, {name: values[::2] for name, values in found.items()})
