import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from refimpl.kernels.histograms import circular_histograms
from refimpl.kernels.separable import filtered_on_grid
from refimpl.kernels.softmax import softmax


@pytest.mark.parametrize("two_sets", [False, True])
@pytest.mark.parametrize(("bins", "block"), [(8, 1), (4, 3), (8, 20)])
def test_circular_histograms_equal_a_triangle_round_each_bin(bins, block, two_sets):
    rng = np.random.default_rng(0)
    position, weight = rng.uniform(-20, 20, (2, 7, 11)).astype(np.float32)
    position[0] = np.rint(position[0])
    second = rng.random(weight.shape) < 0.5 * two_sets
    expected = np.zeros((-(-7 // block), -(-11 // block), bins * (1 + two_sets)))
    for row, col, k in np.ndindex(7, 11, bins):
        apart = abs((position[row, col] - k + bins / 2) % bins - bins / 2)
        share = weight[row, col] * max(1 - apart, 0)
        expected[row // block, col // block, k + bins * second[row, col]] += share
    found = circular_histograms(position, weight, bins, block, second if two_sets else None)
    assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("taps", [1, 5, 31])
@pytest.mark.parametrize(
    ("row", "col"), [([0, 4, 8], [1, 3, 5]), ([7], [0, 1]), ([], [2]), ([2], [])]
)
def test_filtering_on_a_grid_equals_the_double_sum(taps, row, col):
    rng = np.random.default_rng(0)
    planes, weights = rng.random((9, 6, 3)), rng.random((2, taps))
    padded = np.pad(planes, [(taps // 2,), (taps // 2,), (0,)])
    expected = np.zeros((len(row), len(col), 2, 2, 3))
    for (a, r), (b, c) in itertools.product(enumerate(row), enumerate(col)):
        window = padded[r : r + taps, c : c + taps]
        expected[a, b] = np.einsum("iy,jx,yxk->ijk", weights, weights, window)
    assert_allclose(filtered_on_grid(planes, weights, np.array(row), np.array(col)), expected)


def test_softmax_equals_its_formula_even_where_that_overflows():
    scores = np.random.default_rng(0).normal(0, 30, (5, 40))
    expected = np.exp(scores) / np.exp(scores).sum(axis=0)
    assert_allclose(softmax(scores + 1000), expected, rtol=1e-9, atol=1e-17)
