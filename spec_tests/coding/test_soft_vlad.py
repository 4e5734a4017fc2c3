import numpy as np
from numpy.testing import assert_allclose
from sklearn.mixture import GaussianMixture

from refimpl.coding.vlad import soft_shares, soft_vlad, vlad
from refimpl.pipelines.coders import Features, SoftVlad

RNG = np.random.default_rng(0)
POINTS, CENTRES = RNG.normal(0, 0.3, (200, 5)), RNG.normal(0, 0.3, (6, 5))
SPREADS = RNG.uniform(0.1, 0.3, CENTRES.shape)


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_shares_are_the_posteriors_of_equal_round_gaussians():
    """VLAD-4."""
    mixture = GaussianMixture(6, covariance_type="spherical")
    mixture.weights_, mixture.means_ = np.full(6, 1 / 6), CENTRES
    mixture.precisions_cholesky_ = np.full(6, 40**0.5)
    assert_allclose(soft_shares(POINTS, CENTRES, 40).T, mixture.predict_proba(POINTS), atol=1e-12)


def test_the_coder_equals_the_plain_loop():
    """VLAD-1, VLAD-4, VLAD-5, VLAD-6, VLAD-7."""
    row, col = RNG.integers(0, 30, 200), RNG.integers(0, 50, 200)
    mean, axes = RNG.normal(size=5), RNG.normal(size=(5, 3))
    sums, mass = np.zeros((6, 2, 5)), np.zeros(6)
    for descriptor, r, c in zip(POINTS, row, col, strict=True):
        place = np.array([(r + 0.5) / 30, (c + 0.5) / 50]) - 0.5
        point = np.append(unit((descriptor - mean) @ axes), 1.4 * place)
        shares = np.exp([-7 * np.sum((point - centre) ** 2) / 2 for centre in CENTRES])
        for word, share in enumerate(shares / shares.sum()):
            weight = share * np.exp(-place @ place / (2 * 0.3**2))
            z = (point - CENTRES[word]) / SPREADS[word]
            sums[word] += weight * z, weight * (z**2 - 1)
            mass[word] += weight
    blocks = [
        np.sqrt(m / (m + mass.mean() / 10)) * unit(np.sign(block) * np.sqrt(abs(block)))
        for m, pair in zip(mass, sums, strict=True)
        for block in pair
    ]
    learned = {"mean": mean, "axes": axes, "centres": CENTRES, "spreads": SPREADS}
    coder = SoftVlad(8, dims=3, sharpness=7, focus=0.3)
    found = coder.encode(Features(POINTS, row, col, (30, 50)), learned)
    assert_allclose(found, np.pad(unit(np.ravel(blocks)), (0, 20)), atol=1e-5)


def test_sharp_shares_give_each_word_the_direction_of_plain_vlad():
    """VLAD-6."""
    shares = soft_shares(POINTS, CENTRES, 1e9)
    soft = soft_vlad(POINTS, np.ones(200), shares, CENTRES, SPREADS).reshape(6, -1)
    hard = vlad(POINTS, CENTRES, SPREADS).reshape(6, -1)
    assert_allclose([*map(unit, soft)], [*map(unit, hard)], atol=1e-6)


def test_no_points_give_zeros():
    """VLAD-7."""
    shares = soft_shares(POINTS[:0], CENTRES, 40)
    assert soft_vlad(POINTS[:0], np.ones(0), shares, CENTRES, SPREADS).tolist() == [0] * 60
