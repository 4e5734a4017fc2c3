"""Totals over windows, against sums over masks."""

from itertools import product

import numpy as np
import pytest

from refimpl.kernels import boxes, stencils, sweeps
from refimpl.kernels.windows import Window, leverage, reach
from refimpl.torque.patches import covers

SHAPE = 13, 17
PLANES = np.random.default_rng(0).integers(-9, 10, (3, *SHAPE))
ROW, COL = np.indices(SHAPE)
SIDES = [(1, 1), (3, 5), (7, 1), (9, 15), (41, 3), (61, 75)]

pytestmark = pytest.mark.parametrize("diagonal", [False, True])


def formula(centre, a, b, c):
    return a + 2 * b - centre[0] * b - centre[1] * (c - a)


def brute(window, row, col):
    return formula((row, col), *PLANES[:, covers(window, (ROW - row, COL - col))].sum(axis=1))


@pytest.mark.parametrize("band", [40, 1 << 17])
@pytest.mark.parametrize("border", [0, 3])
@pytest.mark.parametrize("at_most", [999, 10**6])  # In 16 and 32 bits, then in 32 and 64.
def test_maps_hold_the_formula_at_every_pixel(diagonal, at_most, border, band, monkeypatch):
    monkeypatch.setattr(sweeps, "BAND", band)
    windows = [Window(*sides, diagonal) for sides in [*SIDES, (3, 1), (9, 3), (9, 37), (41, 9)]]
    maps = boxes.BoxMaps(PLANES, windows * 2, formula, at_most=at_most, border=border)
    rows, cols = (range(-border, side + border) for side in SHAPE)
    for window in windows * 2:
        expected = [[brute(window, row, col) for col in cols] for row in rows]
        assert np.array_equal(maps.map_of(window).values, expected)


def test_totals_at_centres_inside_and_outside_the_image(diagonal):
    row, col = np.array([[0, 12, -4, 6, 30, 5], [0, 16, 20, 8, -9, 3]])
    windows = Window(*np.transpose(SIDES), diagonal)
    found = boxes.box_totals_at(PLANES, windows, (row, col), formula, at_most=999)
    each = zip(SIDES, row, col, strict=True)
    assert found.tolist() == [brute(Window(*sides, diagonal), r, c) for sides, r, c in each]


@pytest.mark.parametrize("crowd", [0, 10**6])
def test_stencils_are_read_alike_directly_and_off_maps(diagonal, crowd, monkeypatch):
    monkeypatch.setattr(stencils, "CROWD", crowd)
    row, col = np.array([[0, 12, 6, 3], [0, 16, 8, 15]])
    offsets = np.array([[0, 0], [-20, 3], [5, 19]])
    given = [
        stencils.Stencil(offsets, np.array(SIDES[:2]), np.array([0, 3])),
        stencils.Stencil(-offsets, np.array(SIDES[3:5]), np.array([1])),
        stencils.Stencil(2 * offsets, np.array(SIDES[4:]), np.array([2])),
    ]
    served = []
    options = {"diagonal": diagonal, "at_most": 999}
    for members, found in stencils.box_totals_around(PLANES, (row, col), given, formula, **options):
        served += members.tolist()
        [stencil] = [each for each in given if members[0] in each.members]
        each = product(members, stencil.sides, stencil.offsets)
        expected = [brute(Window(*s, diagonal), row[i] + r, col[i] + c) for i, s, (r, c) in each]
        assert found.ravel().tolist() == expected
    assert sorted(served) == [0, 1, 2, 3]


def test_reach_and_leverage_bound_every_window_closely(diagonal):
    row, col = np.indices((501, 501)) - 250
    for height, width in product([*range(1, 24, 2), 101, 499], repeat=2):
        window = Window(height, width, diagonal)
        inside = covers(window, (row, col))
        down, right = abs(row[inside]), abs(col[inside])
        assert all(
            0 <= spare <= 1 for spare in np.subtract(reach(window), (down.max(), right.max()))
        )
        assert (down + right).sum() <= leverage(window)
        assert min(height, width) < 11 or leverage(window) < 1.4 * (down + right).sum()
