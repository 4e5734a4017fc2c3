import numpy as np
import pytest

from refimpl.kernels.bits import weight_of_differences
from refimpl.kernels.rows import Sieve, by_blocks, least_few


@pytest.mark.parametrize("passes", [1, 100, 10**7])
@pytest.mark.parametrize("rows", [0, 1, 3000])
def test_scoring_by_blocks_is_scoring_all_at_once(rows, passes):
    table = np.random.default_rng(0).integers(99, size=(rows, 40))
    weights = np.arange(120).reshape(3, 40)
    scores = by_blocks(lambda block: weights @ block.T, table, passes=passes)
    assert np.array_equal(scores, weights @ table.T)


@pytest.mark.parametrize("slack", [0, 2])
@pytest.mark.parametrize("count", [1, 5, 45, 50, 99])
def test_the_least_few_come_with_their_ties_and_are_finite(count, slack):
    values = np.random.default_rng(0).choice([*range(9), np.inf, np.inf], 50)
    last = sorted(values)[:count][-1]
    expected = [i for i, value in enumerate(values) if value <= last + slack and value < np.inf]
    assert least_few(values, count, slack=slack).tolist() == expected


@pytest.mark.parametrize("count", [1, 10])
@pytest.mark.parametrize("columns", [7, 24])
def test_the_sieve_keeps_the_best_rows_and_few_others(columns, count):
    rng = np.random.default_rng(0)
    table = np.float32(rng.dirichlet([2] * columns, 12_000) * rng.uniform(1, 1.02, (12_000, 1)))
    query, sieve = rng.dirichlet([2] * columns), Sieve(table)

    def score(rows):
        return np.minimum(query, rows).sum(axis=1) / rows.sum(axis=1)

    kept = sieve.keep(query, count, score)
    assert set(np.argsort(score(table))[-count:]) <= set(kept)
    assert len(kept) < len(table) / 10


@pytest.mark.parametrize("heaviest", [0, 1, 15, 255])
@pytest.mark.parametrize("length", [3, 64, 200, 4096])
def test_differences_are_weighed_as_if_unpacked(length, heaviest):
    rng = np.random.default_rng(0)
    table, bits = rng.random((700, length)) < 0.5, rng.random(length) < 0.5
    weights = rng.integers(heaviest, size=length, dtype=np.uint8, endpoint=True)
    found = weight_of_differences(np.packbits(table, axis=1), bits, weights)
    assert np.array_equal(found, (table != bits) @ weights.astype(int))
