import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from refimpl.baselines.coarse_sift import VOTES, block_side
from refimpl.image.edges import gradient
from refimpl.pipelines.extractors import CoarseSift

NOISE = np.random.default_rng(0).integers(0, 256, (19, 26), np.uint8)
SOBEL = np.outer([-1, 0, 1], [1, 2, 1])


def plain_sobel(values):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, 1, "edge"), (3, 3))
    return (windows * SOBEL).sum(axis=(2, 3)), (windows * SOBEL.T).sum(axis=(2, 3))


def plain_votes(image, kind):
    """Each pixel's eight votes. Curvature comes from the Hessian's eigenvectors."""
    d_row, d_col = plain_sobel(image.astype(int))
    (row_row, row_col), (_, col_col) = plain_sobel(d_row), plain_sobel(d_col)
    votes = np.zeros((*image.shape, 8))
    for at in np.ndindex(image.shape):
        angle, weight = math.atan2(-d_row[at], d_col[at]), math.hypot(d_row[at], d_col[at])
        bins, first = 8, 0
        if kind == "curvature":
            values, axes = np.linalg.eigh([[row_row[at], row_col[at]], [row_col[at], col_col[at]]])
            bright = row_row[at] + col_col[at] < 0
            angle, weight = math.atan2(*axes[:, 0 if bright else 1]), (values[1] - values[0]) / 4
            bins, first = 4, 4 * bright
        below, share = divmod(bins * angle / math.pi, 1)
        votes[at][first + int(below) % bins] += weight * (1 - share)
        votes[at][first + int(below + 1) % bins] += weight * share
    return votes


def plain_descriptor(votes, block, row, col, size):
    def weight(offset, cell):
        triangle = max(1 - abs(4 * offset / size - (cell - 1.5)), 0)
        return triangle * math.exp(-2 * offset**2 / size**2) * 4 / size

    pooled = np.zeros((4, 4, 8))
    for r, c in np.ndindex(votes.shape[:2]):
        down, right = (
            [weight(x, i) for i in range(4)] for x in (r // block - row, c // block - col)
        )
        pooled += np.outer(down, right)[..., None] * votes[r, c] / block**2
    pooled = np.minimum(pooled, 0.2 * np.linalg.norm(pooled))
    return np.sqrt(pooled / (pooled.sum() + 16)).ravel()


@pytest.mark.parametrize("kind", VOTES)
def test_coarse_sift_equals_the_plain_loop(kind):
    """COARSE-1, COARSE-2, COARSE-3, COARSE-4, COARSE-5."""
    [found] = CoarseSift((kind,), sizes=(4, 7), step=3, across=9)(NOISE)
    patches = [(2, 3, 4), (2, 6, 4), (5, 3, 4), (5, 6, 4), (3, 4, 7)]
    votes = plain_votes(NOISE, kind)
    assert found.shape == (7, 9)
    assert [*zip(found.row, found.col, strict=True)] == [patch[:2] for patch in patches]
    expected = [plain_descriptor(votes, 3, *patch) for patch in patches]
    assert_allclose(found.descriptors, expected, atol=1e-5)


def test_blocks_grow_with_the_image():
    """COARSE-1."""
    assert [block_side((1, side), 75) for side in (1, 112, 113, 262, 263, 300)] == [
        1,
        1,
        2,
        3,
        4,
        4,
    ]


def test_curvature_tells_a_dark_line_from_a_bright_one_and_the_gradient_does_not():
    """COARSE-2, COARSE-3."""
    bright = np.zeros((9, 9), np.uint8)
    bright[:, 4] = 200

    def winner(kind, image, at):
        return VOTES[kind](*gradient(image), 1)[at, at].argmax()

    lines = bright, 255 - bright, bright.T, 255 - bright.T
    assert [winner("curvature", line, 4) for line in lines] == [4, 0, 6, 2]
    assert [winner("gradient", line, 3) for line in lines] == [0, 0, 4, 4]


@pytest.mark.parametrize("image", [np.full((40, 40), 9, np.uint8), NOISE[:5], NOISE[:1, :1]])
def test_a_blank_image_or_one_narrower_than_a_patch_has_no_descriptors(image):
    assert [found.descriptors.shape for found in CoarseSift()(image)] == [(0, 128)] * 2


def test_an_unknown_kind_of_votes_is_refused():
    with pytest.raises(ValueError, match="no votes 'colour': choose from gradient"):
        CoarseSift(("colour",))
