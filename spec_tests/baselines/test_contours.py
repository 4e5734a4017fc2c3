import math

import numpy as np

import refimpl
from refimpl.baselines.kas import extend, segments
from refimpl.image import draw
from spec_tests.support import drawn

BOX = draw.rectangle((60, 90), (15, 20), 21, 41)


def test_a_shape_context_equals_a_plain_count():
    image = drawn(1)[0][2]
    descriptors, rows, cols = refimpl.shape_context(image, radius=12, step=13)
    d_row, d_col, halves = refimpl.edges(image, thin=False)
    assert len(rows) == 12
    for descriptor, row, col in zip(descriptors, rows, cols, strict=True):
        counts = np.zeros((3, 8, 8))
        for r, c in np.argwhere(halves):
            if (distance := math.hypot(r - row, c - col)) <= 12:
                sector = round(math.atan2(row - r, c - col) / (math.pi / 4)) % 8
                below, share = divmod(math.atan2(-d_row[r, c], d_col[r, c]) / (math.pi / 4), 1)
                ring = counts[(distance > 3) + (distance > 6), sector]
                ring[int(below) % 8] += 1 - share
                ring[int(below + 1) % 8] += share
        assert np.allclose(descriptor, counts.ravel(), atol=1e-3)


def test_a_rectangle_has_four_segments_joined_in_a_ring():
    found = segments(refimpl.edges(BOX, thin=False), 4)
    assert np.allclose(found.middle, [[14.5, 40], [25, 19.5], [25, 60.5], [35.5, 40]], atol=0.03)
    assert np.allclose(found.length, [41, 21, 21, 41], atol=1.1)
    assert np.allclose(found.axis, [[1, 0], [-1, 0], [-1, 0], [1, 0]])
    assert found.adjacent.tolist() == [
        [0, 1],
        [0, 2],
        [1, 0],
        [1, 3],
        [2, 0],
        [2, 3],
        [3, 1],
        [3, 2],
    ]


def test_chains_are_the_paths_that_repeat_no_segment():
    adjacent = segments(refimpl.edges(drawn(1)[0][2], thin=False), 4).adjacent
    links = adjacent.tolist()
    expected = [[a, b, d] for a, b in links for c, d in links if c == b and d != a]
    assert len(expected) > 20
    assert extend(adjacent, adjacent).tolist() == expected


def test_kas_descriptors_survive_moving_and_enlarging_a_shape():
    """The shape is lopsided, so that no two segments tie for a place in a group."""
    corners = np.array([(10, 10), (10, 60), (50, 100), (50, 10)])
    shapes = draw.polygon((60, 110), list(corners)), draw.polygon((170, 330), list(3 * corners + 7))
    for k, (one, other) in enumerate(zip(*map(refimpl.kas, shapes), strict=True), 1):
        assert one[0].shape == (4, 5 * k - 2)
        assert np.allclose(one[0], other[0], atol=0.03)
