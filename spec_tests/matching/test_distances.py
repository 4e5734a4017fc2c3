import numpy as np
import pytest

import refimpl
from refimpl.matching.distances import Histograms


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("count", [1, 2, 5462, 20000])
def test_eq_9_is_exactly_zero_on_itself_wherever_it_is_stored(count, order):
    """HIK-1, HIK-2, across the blocks in which the collection is compared."""
    stored = np.random.default_rng(0).random((count, 24), np.float32).copy(order)
    distances = refimpl.intersection_distance(stored[-1], stored)
    assert distances[-1] == 0
    expected = 1 - np.minimum(stored[-1], stored).sum(axis=1) / stored.sum(axis=1)
    assert np.allclose(distances, expected, atol=1e-6)


@pytest.mark.parametrize("query", [[1, -1], [1, np.nan], [1, 2, 3]])
def test_what_is_not_a_histogram_is_refused(query):
    with pytest.raises(ValueError, match=r"finite|bins"):
        refimpl.intersection_distance(query, np.ones((3, 2)))


def assert_nearest(stored, query, top):
    every = refimpl.intersection_distance(query, stored)
    every[~stored.any(axis=1)] = np.nan
    last = np.nan_to_num(np.sort(every)[:top][-1], nan=1)
    collection = Histograms(stored)
    for _ in "the first search reads every row", "the second may sieve":
        rows, distances = collection.nearest(query, top)
        assert np.array_equal(rows, np.flatnonzero(every <= last))
        assert np.array_equal(distances, every[rows])


@pytest.mark.parametrize("count", [300, 12_000])
@pytest.mark.parametrize("spread", [0, 1e-5, 1e-3, 1])
@pytest.mark.parametrize("uneven", [0, 3])
def test_the_16_bit_sieve_loses_none_of_the_nearest(count, spread, uneven):
    """Rows differ by less than a 16-bit unit, or by far more; totals differ, and some are zero."""
    rng = np.random.default_rng(0)
    query = rng.random(24, np.float32)
    stored = (query + spread * rng.random((count, 24))) * 10 ** -(uneven * rng.random((count, 1)))
    assert_nearest(np.float32(stored * (rng.random((count, 1)) > 0.1)), query, 10)


@pytest.mark.parametrize("top", [1, 10])
@pytest.mark.parametrize("bins", [1, 2, 24, 101])
@pytest.mark.parametrize("peaked", [0.1, 5])
def test_reading_half_of_the_bins_loses_none_of_the_nearest(peaked, bins, top):
    histograms = np.float32(np.random.default_rng(0).dirichlet([peaked] * bins, 12_010))
    for query, size in zip(histograms[:10], [1] * 8 + [0.01, 1000], strict=True):
        assert_nearest(histograms[10:], query * np.float32(size), top)


@pytest.mark.parametrize("full", [0, 3])
def test_a_large_collection_of_empty_histograms_gives_only_the_others(full):
    stored = np.zeros((12_000, 24), np.float32)
    stored[len(stored) - full :] = np.eye(24)[:full]
    assert_nearest(stored, np.arange(24, dtype=np.float32) / 276, 10)
