"""Each of Xu et al.'s equations and figures, against what it says on paper."""

import re
import textwrap

import numpy as np
import pytest

import refimpl
from refimpl.image import draw
from refimpl.kernels.recurrence import Span
from refimpl.matching.pegasos import descend, pegasos_step
from refimpl.torque.alignment import NO_HEADING, headings
from refimpl.torque.forces import UNIT, cross, edge_force
from refimpl.torque.integral import planes, recentred
from refimpl.torque.sampling import COMPASS, rays_of

FORCE = np.random.default_rng(0).integers(-45, 46, (2, 15, 17))


@pytest.mark.parametrize("degrees", range(0, 360, 25))
def test_torque_is_the_arm_times_the_sine_of_the_angle(degrees):
    """Eqs. 1 and 3. Rows run down, so anticlockwise on the screen is towards lesser rows."""
    arm, force = 7 * np.exp(0.4j), np.exp(1j * (0.4 + np.radians(degrees)))
    torque = cross((-arm.imag, arm.real), (-force.imag, force.real))
    assert torque == pytest.approx(7 * np.sin(np.radians(degrees)))


def test_a_force_is_a_unit_vector_along_the_edge():
    """Eq. 2."""
    d_row, d_col = np.array([[3, 0, -700, 5], [4, -9, 1020, 0]])
    f_row, f_col = edge_force(d_row, d_col, np.full(4, 2))
    assert np.allclose(np.hypot(f_row, f_col), UNIT)
    assert np.allclose(f_row * d_row + f_col * d_col, 0)


def test_a_patchs_torque_is_the_sum_of_its_pixels():
    """Eqs. 4 and 5, by NumPy's own cross product."""
    row, col = np.mgrid[-2:3, -3:4]
    arms, forces = np.dstack([row, col, 0 * row]), np.dstack([*FORCE[:, 4:9, 5:12], 0 * row])
    assert refimpl.naive_torque_sums(FORCE, 5, 7)[6, 8] == np.cross(arms, forces)[..., 2].sum()


def test_a_tight_square_has_a_torque_of_nearly_one():
    """Eq. 6: four sides of length s, each with an arm of s / 2, give 2s² / 2s²."""
    square = draw.rectangle((211, 211), (5, 5), 201, 201)
    assert refimpl.torque_map(square, 203, 203)[105, 105] == pytest.approx(1, abs=0.025)


@pytest.mark.parametrize("centre", [(0, 0), (7, 8), (-30, 99)])
def test_torque_about_any_centre_follows_from_that_about_the_origin(centre):
    """Eq. 7."""
    row, col = np.indices(FORCE.shape[1:])
    direct = cross((row - centre[0], col - centre[1]), FORCE).sum()
    assert recentred(centre, *(plane.sum() for plane in planes(FORCE))) == direct


def test_an_extremum_beats_its_neighbours_in_space_and_scale_and_the_threshold():
    """Algorithm 1, steps 2 and 3."""
    torque = np.zeros((3, 5, 9))
    torque[1, 1, 1], torque[1, 2, 2] = 0.8, 0.7  # The second loses in space.
    torque[0, 3, 5], torque[1, 3, 5] = -0.5, -0.4  # The second loses in scale.
    torque[2, 0, 8] = 0.29
    assert np.transpose(refimpl.extrema(torque)).tolist() == [[0, 3, 5], [1, 1, 1]]


@pytest.mark.parametrize("diagonal", [False, True])
def test_each_value_of_a_descriptor_is_the_torque_of_its_sample(diagonal):
    """§3.3."""
    force = np.pad(FORCE, [(0, 0), (20, 20), (20, 20)])
    [descriptor] = refimpl.describe(force, refimpl.Patches(27, 28, 5, 7, diagonal, 0), align=False)
    samples = refimpl.samples(5, 7, diagonal)
    sums = {(h, w): refimpl.naive_torque_sums(force, h, w, diagonal) for h, w in samples[-3:, 2:]}
    assert descriptor.tolist() == [
        refimpl.normalise(sums[h, w][27 + down, 28 + right], h, w, diagonal)
        for down, right, h, w in samples
    ]


@pytest.mark.parametrize("direction", range(8))
def test_alignment_puts_first_the_ray_that_points_at_the_edges(direction):
    """§3.3."""
    force, patch = np.zeros((2, 9, 9), int), refimpl.Patches(4, 4, 9, 9, False, 0)
    assert headings(force, patch) == NO_HEADING
    force[0, *(4 + 3 * COMPASS[direction])] = 1
    turned = refimpl.aligned(force, patch, np.arange(363.0)[None])
    assert rays_of(turned)[0, :, 0].tolist() == [15 * direction + 120 * scale for scale in range(3)]


def test_a_pegasos_step_goes_down_the_objectives_slope():
    """It is ``w − ∇ / (λt)``, for the objective at one vector, inside its margin and outside."""
    x, t, regulariser = np.array([1.0, -2]), 5, 0.3
    for w in np.array([[0.2, 0.1], [3, 0.5]]):
        near = w + 1e-6 * np.array([np.eye(2), -np.eye(2)])
        objective = regulariser / 2 * (near**2).sum(axis=2) + np.maximum(0, 1 - near @ x)
        slope = (objective[0] - objective[1]) / 2e-6
        keep, gain = pegasos_step(t, 1, w @ x, regulariser)
        assert np.allclose(keep * w + gain * x, w - slope / (regulariser * t))


@pytest.mark.parametrize("dims", [4, 30])
def test_pegasos_gives_what_the_loop_in_its_docstring_does(dims):
    rng = np.random.default_rng(0)
    vectors, y = rng.normal(size=(12, dims - 1)), rng.choice([-1.0, 1], (12, 3))
    order, x = rng.integers(0, 12, 101), Span(vectors, np.zeros(dims - 1), 0.5)
    names = {"np": np, "classes": 3, "dims": dims - 1, "order": order, "first": 51}
    names["x"] = np.column_stack([vectors, np.full(12, 0.5)])
    names["update"] = lambda t, i, score: pegasos_step(t, y[i], score, 0.2)
    exec(textwrap.dedent(re.search(r"(?s)::\n\n(.*?)\n\n", descend.__doc__)[1]), names)
    assert np.allclose(x.combined(descend(x, y, order, 0.2)), names["mean"])


def test_a_cell_keeps_each_words_greatest_weight():
    """§4.1's pooling."""
    words, weights = np.array([[0, 1], [0, 1], [1, 0]]), np.array([[3.0, -1], [2, -2], [4, 0]])
    vector = refimpl.spm(
        words, weights, np.array([0, 1, 3]), np.array([0, 1, 3]), (4, 4), 2, grids=[2]
    )
    assert np.allclose(vector, [0.6, 0, 0, 0, 0, 0, 0, 0.8])
