import numpy as np
import pytest

import refimpl
from refimpl.matching.distances import DISTANCES, Histograms, Signs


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


def test_signs_are_compared_by_the_querys_weight_where_they_differ():
    """SEARCH-2: the weights are 15, 8, 0, 3 and 0, and a stored zero counts as negative."""
    query = np.float32([1, -0.5, 0, 0.2, -0.01])
    stored = Signs.entry(np.float32([query, -query, [1, 1, 1, 1, 1], [0, 0, 0, 9, 0], [0] * 5]))
    assert stored.ravel().tolist() == [0b10010000, 0b01001000, 0b11111000, 0b00010000, 0]
    rows, distances = Signs(stored).nearest(query, 9)
    assert rows.tolist() == [0, 1, 2, 3]
    assert distances.tolist() == [0, 2, 16 / 26, 30 / 26]


def test_the_distance_of_signs_estimates_one_less_the_cosine():
    query, other = np.random.default_rng(0).normal(size=(2, 65_536))
    angles = np.linspace(0, np.pi, 7)[:, None]
    stored = Signs.entry(np.cos(angles) * query + np.sin(angles) * other)
    assert np.allclose(Signs(stored).distances(query[None]), 1 - np.cos(angles).T, atol=0.02)


@pytest.mark.parametrize("name", DISTANCES)
def test_the_nearest_are_the_least_distances_and_equal_entries_tie(name):
    """SEARCH-1: each of 70 entries is stored in 11 places, and a last one is empty."""
    vectors = np.random.default_rng(0).normal(size=(71, 378))
    vectors = abs(vectors) if name == "intersection" else vectors
    query, *rest = np.float32(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    collection = DISTANCES[name](DISTANCES[name].entry(np.array(rest * 11 + [0 * query])))
    every = collection.distances(query[None])[0]
    rows, distances = collection.nearest(query, 12)
    assert rows.tolist() == np.flatnonzero(every[:-1] <= np.sort(every[:-1])[11] + 1e-6).tolist()
    assert len(set(distances)) <= 2
    assert np.allclose(distances, every[rows], atol=2e-6)
    assert len(collection.nearest(query, 9999)[0]) == 770
