import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin_min

import refimpl
from refimpl.coding.vlad import half_whitening, placed, spreads
from refimpl.kernels.scores import Ranker
from refimpl.kernels.seeding import kmeans_plus_plus
from spec_tests.support import drawn

RNG = np.random.default_rng


def inertia(points, centres):
    return (pairwise_distances_argmin_min(points, centres)[1] ** 2).sum()


@pytest.fixture(scope="module")
def descriptors():
    found = [refimpl.mst(image, refimpl.mtp(image, limit=400)) for image in drawn(3)[0]]
    return np.vstack(found).astype(np.float32)


def test_lloyd_steps_equal_scikit_learns():
    """KMEANS-1, KMEANS-3."""
    points = RNG(0).normal(size=(300, 7))
    theirs = KMeans(9, init=points[:9], n_init=1, max_iter=4, tol=0).fit(points).cluster_centers_
    assert np.allclose(refimpl.lloyd(points, points[:9], steps=4), theirs, atol=1e-12)


def test_kmeans_is_about_as_good_as_scikit_learns_and_repeats(descriptors):
    """KMEANS-4."""
    centres = refimpl.kmeans(descriptors, 64, seed=3)
    assert centres.dtype == np.float32
    assert (
        inertia(descriptors, centres) < 1.02 * KMeans(64, random_state=0).fit(descriptors).inertia_
    )
    assert np.array_equal(centres, refimpl.kmeans(descriptors, 64, seed=3))
    assert not np.array_equal(centres, refimpl.kmeans(descriptors, 64, seed=4))


def test_seeds_are_drawn_in_proportion_to_squared_distance():
    line = np.array([0.0, 1, 3, 7])
    apart = (line[:, None] - line) ** 2
    second = apart / apart.sum(axis=1, keepdims=True)
    both = np.minimum(apart[:, None], apart)
    expected = second[..., None] * both / both.sum(axis=2, keepdims=True) / 4
    counts, rng = np.zeros((4, 4, 4)), RNG(0)
    for _ in range(3000):
        counts[*np.searchsorted(line, kmeans_plus_plus(line[:, None], 3, rng)[:, 0])] += 1
    assert (abs(counts - 3000 * expected) <= 4 * np.sqrt(3000 * expected)).all()


@pytest.mark.parametrize("dims", [3, 60])
@pytest.mark.parametrize("repeats", [1, 30])
def test_as_many_distinct_points_as_centres_become_the_centres(repeats, dims):
    """KMEANS-2. With 60 dimensions, some differ only along axes that the sketch leaves out."""
    points = np.vstack([9 * RNG(0).normal(size=(40, dims)), 1e-6 * np.eye(dims)])
    centres = refimpl.kmeans(np.repeat(points, repeats, axis=0), len(points))
    assert sorted(refimpl.nearest(points, centres)[:, 0]) == list(range(len(points)))


@pytest.mark.parametrize(
    ("points", "message"),
    [(np.tile([[0.0], [-0.0], [1]], (9, 1)), "from 1 to 2"), (np.full((9, 2), np.nan), "NaN")],
)
def test_kmeans_refuses_what_it_cannot_cluster(points, message):
    with pytest.raises(ValueError, match=message):
        refimpl.kmeans(points, 3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize(("noise", "stray"), [(0, 0), (0.5, 0.5), (0.5, 3), (0.5, 300)])
def test_bounds_lose_none_of_the_nearest_centres(noise, stray, count, dtype):
    """NEAR-1, where the bounds are exact, tight, loose, and too loose to use."""
    rng, words, dims = RNG(0), 1024, 200
    plane = rng.normal(size=(20, dims))
    centres = (rng.normal(size=(words, 20)) @ plane + rng.normal(7, noise, (words, dims))).astype(
        dtype
    )
    points = (rng.normal(size=(4200, 20)) @ plane + rng.normal(7, stray, (4200, dims))).astype(
        dtype
    )
    points[:50] = centres[:50]
    assert Ranker(centres - centres.mean(axis=0), count, len(points)).axes is not None
    found = refimpl.nearest(points, centres, count)
    squared = pairwise_distances(points.astype(float), centres.astype(float), "sqeuclidean")
    expected = np.sort(squared, axis=1)[:, :count]
    assert np.allclose(
        np.take_along_axis(squared, found, 1), expected, 100 * np.finfo(dtype).eps, 0
    )
    assert (np.diff(np.sort(found, axis=1)) > 0).all()


@pytest.mark.parametrize("offsets", [[1e4], [-3e3, 1e4]])
def test_float32_points_far_from_the_origin_find_their_nearest_centre(offsets):
    """NEAR-1, also where the centres form groups that no single origin is near."""
    points, centres = (
        (RNG(n).normal(size=(n, 16)) + np.resize(offsets, (n, 1))).astype(np.float32)
        for n in (3000, 500)
    )
    squared = ((points[:, None].astype(float) - centres) ** 2).sum(axis=2)
    found = np.take_along_axis(squared, refimpl.nearest(points, centres, 3), axis=1)
    assert np.allclose(found, np.sort(squared)[:, :3], rtol=1e-5)


def test_llc_reconstructs_a_point_among_its_neighbours():
    """LLC-2: with almost no regulariser, the weights are barycentric coordinates."""
    corners = np.array([[0.0, 0], [4, 0], [0, 2], [50, 50]])
    words, weights = refimpl.llc([[1, 0.5]], corners, neighbours=3, regulariser=1e-10)
    assert words.tolist() == [[0, 2, 1]]
    assert np.allclose(weights, [[0.5, 0.25, 0.25]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_point_on_repeated_codewords_has_finite_weights(dtype):
    """LLC-3."""
    centres = np.repeat(RNG(0).normal(size=(2, 363)), [6, 2], axis=0).astype(dtype)
    weights = refimpl.llc(centres[[0, 7]], centres)[1]
    assert np.allclose(weights[0], 0.2)
    assert np.allclose(weights[1], [0.5, 0.5, 0, 0, 0], atol=1e-3)


def test_fuzzy_centres_stay_apart_in_128_dimensions(photos):
    """FUZZY-1, FUZZY-2: at the customary fuzziness of 2 they collapse."""
    points = np.vstack([refimpl.dense_sift(image)[0] for image in photos])
    start = refimpl.kmeans(points, 75)

    def gap(centres):
        return np.median(np.sort(pairwise_distances(centres))[:, 1])

    assert gap(refimpl.fuzzy_cmeans(points, start)) > 0.8 * gap(start)
    assert gap(refimpl.fuzzy_cmeans(points, start, fuzziness=2)) < 0.1 * gap(start)


def test_vlad_points_are_half_whitened_principal_components(descriptors):
    """VLAD-1."""
    points = descriptors.astype(float)
    pca = PCA(6, svd_solver="full").fit(points)
    variances = pca.explained_variance_
    theirs = pca.transform(points) / (variances + 1e-3 * variances[0]) ** 0.25
    ours = placed(points, np.ones((len(points), 2)), *half_whitening(points, 6))
    assert np.allclose(abs(ours[:, :6]), abs(theirs) / np.linalg.norm(theirs, axis=1)[:, None])
    assert (ours[:, 6:] == 1).all()


def test_spreads_are_each_words_root_mean_square_residual():
    points = np.array([[1.0, 0], [-1, 0], [50, 3], [50, -3]])
    assert np.allclose(spreads(points, np.array([[0, 0], [50, 0]])), [[1.01, 0.01], [0.01, 3.01]])


@pytest.mark.parametrize(("dtype", "far"), [(np.float32, 1e5), (np.float64, 1e12)])
def test_one_distant_centre_does_not_disorder_the_near_ones(dtype, far):
    centres = np.array([[0], [1], [2], [far]], dtype)
    assert refimpl.nearest(np.array([[0], [1.9]], dtype), centres, 4).tolist() == [
        [0, 1, 2, 3],
        [2, 1, 0, 3],
    ]


@pytest.mark.parametrize("pool", [refimpl.spm, refimpl.pyramid_histogram])
@pytest.mark.parametrize(("word", "row", "name"), [(8, 0, "word"), (-1, 0, "word"), (0, 9, "row")])
def test_a_word_or_a_place_out_of_range_is_refused(pool, word, row, name):
    with pytest.raises(ValueError, match=f"a {name} must be from 0 to"):
        pool(np.array([[word]]), np.ones((1, 1)), np.array([row]), np.array([0]), (9, 9), 8)
