import numpy as np
import pytest
from sklearn.svm import LinearSVC

import refimpl
from refimpl.matching.distances import Histograms


def blobs(count, dims, classes=5, apart=3.5):
    """Training and test sets of overlapping classes, far from the origin."""
    rng = np.random.default_rng(0)
    labels = np.arange(count + 20000) % classes
    vectors = rng.normal(size=(len(labels), dims)) + apart * np.eye(dims)[labels] + 5
    return vectors[:count], labels[:count], vectors[count:], labels[count:]


@pytest.mark.parametrize("dims", [12, 150])
def test_the_objective_converges_to_liblinears_optimum(dims):
    """SVM-1, SVM-2: on the vectors themselves, and on their Gram matrix."""
    vectors, labels, _, _ = blobs(100, dims)
    vectors, regulariser = (vectors - 5) / np.sqrt(dims), 0.01
    signs = np.where(labels[:, None] == np.arange(5), 1, -1)

    def objective(model):
        hinge = np.maximum(0, 1 - signs * refimpl.svm_scores(vectors, model)).mean(axis=0)
        return (regulariser / 2 * (model**2).sum(axis=1) + hinge).sum()

    best = LinearSVC(C=1, loss="hinge", tol=1e-9, max_iter=10**6).fit(vectors, labels)
    least = objective(np.column_stack([best.coef_, best.intercept_]))
    order = np.random.default_rng(0).permuted(np.tile(np.arange(100), (500, 1)), axis=1).ravel()
    gaps = [
        objective(refimpl.pegasos(vectors, labels, order[:steps], regulariser)) / least - 1
        for steps in (500, 5000, 50000)
    ]
    assert gaps[0] > 4 * gaps[1] > 16 * gaps[2] > 0
    assert gaps[2] < 0.002


@pytest.mark.parametrize(("count", "dims"), [(1500, 20), (250, 400)])
def test_accuracy_is_within_half_a_point_of_linearsvc(count, dims):
    """SVM-3, SVM-4, for the same objective."""
    vectors, labels, unseen, truth = blobs(count, dims)
    ours = refimpl.svm_scores(unseen, refimpl.train_svm(vectors, labels)).argmax(axis=1)
    mean, spread = vectors.mean(axis=0), np.sqrt(vectors.var(axis=0).sum())
    peer = LinearSVC(C=5, loss="hinge", intercept_scaling=0.1, tol=1e-3, max_iter=10**6)
    peer.fit((vectors - mean) / spread, labels)
    assert np.mean(ours == truth) >= peer.score((unseen - mean) / spread, truth) - 0.005


@pytest.mark.parametrize("dims", [12, 150])
def test_training_does_not_depend_on_the_origin_or_the_unit(dims):
    vectors, labels, unseen, _ = blobs(100, dims)
    plain = refimpl.svm_scores(unseen[:50], refimpl.train_svm(vectors, labels))
    moved = refimpl.svm_scores(64 * unseen[:50] - 9, refimpl.train_svm(64 * vectors - 9, labels))
    assert np.allclose(plain, moved)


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
    rows, distances = Histograms(stored).nearest(query, top)
    last = np.nan_to_num(np.sort(every)[:top][-1], nan=1)
    assert np.array_equal(rows, np.flatnonzero(every <= last))
    assert np.array_equal(distances, every[rows])


@pytest.mark.parametrize("count", [300, 12_000])
@pytest.mark.parametrize("spread", [0, 1e-5, 1e-3, 1])
@pytest.mark.parametrize("uneven", [0, 3])
def test_the_16_bit_sift_loses_none_of_the_nearest(count, spread, uneven):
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
