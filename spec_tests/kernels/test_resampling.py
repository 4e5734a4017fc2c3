import numpy as np
import pytest

from refimpl.image.draw import noise
from refimpl.kernels import resampling
from refimpl.kernels.lengths import squared_length
from refimpl.kernels.resampling import area_totals, in_bands, mix_channels

VALUES = noise((11, 13, 3), 0, 255).astype(np.uint8)


@pytest.fixture(autouse=True, params=[1, 50, 1 << 18])
def band(request, monkeypatch):
    monkeypatch.setattr(resampling, "BAND", request.param)


def test_bands_give_what_the_whole_gives():
    assert np.array_equal(in_bands(lambda rows: rows.max(axis=1), VALUES), VALUES.max(axis=1))


def test_mixed_channels_are_the_rounded_weighted_mean():
    expected = np.floor(VALUES @ np.array([1, 5, 2]) / 8 + 0.5)
    assert np.array_equal(mix_channels(VALUES, (1, 5, 2)), expected)


@pytest.mark.parametrize(("rows", "cols"), [(1, 1), (4, 5), (11, 12), (10, 13), (11, 13)])
def test_area_totals_are_block_sums_of_the_enlarged_array(rows, cols):
    enlarged = np.kron(VALUES[..., 0], np.ones((rows, cols), int))
    expected = enlarged.reshape(rows, 11, cols, 13).sum(axis=(1, 3))
    assert np.array_equal(area_totals(VALUES[..., 0], rows, cols), expected)


def test_squared_lengths_do_not_overflow():
    one, other = np.int16([32767, -3]), np.int16([-32767, 4])
    assert squared_length(one, other).tolist() == [2 * 32767**2, 25]
