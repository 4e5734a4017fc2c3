import numpy as np
import pytest
from PIL import Image

import refimpl
from refimpl.image import draw
from refimpl.signatures.polar import (
    dogrsa_polar,
    made_rounder,
    magnitudes,
    polar_distance,
    polar_histogram,
)

FLAG = [(10, 20), (25, 75), (40, 32), (85, 36), (85, 22)]
TEE = [(15, 10), (15, 85), (32, 85), (32, 55), (85, 55), (85, 40), (32, 40), (32, 10)]
WEDGE = [(10, 30), (80, 80), (85, 15)]


def shape(vertices, degrees=0, size=1):
    """A polygon drawn afresh at this angle and size, with smooth edges."""
    turn = size * np.exp(1j * np.radians(degrees))
    points = 4 * ((np.array(vertices) @ [1, 1j] - (48 + 48j)) * turn + 70 * size * (1 + 1j))
    side = round(140 * size)
    mask = draw.polygon((4 * side, 4 * side), list(zip(points.real, points.imag, strict=True)))
    return np.uint8(200 * mask.reshape(side, 4, side, 4).mean(axis=(1, 3)))


def coefficients(image):
    return dogrsa_polar(image).view(complex).reshape(7, 3, 9)


def test_a_disc_has_only_the_harmonics_of_its_one_tilt():
    """POLAR-6, POLAR-7, POLAR-8: every edge is on the middle ring, and points along its radius."""
    fine = draw.disc((800, 800), (399.5, 399.5), 300)
    found = coefficients(np.uint8(200 * fine.reshape(100, 8, 100, 8).mean(axis=(1, 3))))
    assert np.linalg.norm(found) == pytest.approx(1)
    assert np.sum(abs(found[0, 1]) ** 2) > 0.95
    assert np.allclose(found[0, 1, 3:6] / found[0, 1, 4], [0.6, 1, 0.6], atol=0.03)


def test_the_histogram_shares_each_squared_gradient_between_neighbours():
    """POLAR-4, POLAR-5: two pixels at the mean radius, one half way between sectors 15 and 0."""
    offset = 9 * np.exp(2j * np.pi * np.array([4, -0.5]) / 16)
    gradient = offset / 9 * [3, 2] * np.exp(2j * np.pi * np.array([-0.25, 6]) / 12)
    expected = np.zeros((16, 3, 12))
    expected[4, 1, [11, 0]], expected[[15, 0], 1, 6] = [9 / 4, 27 / 4], 2
    assert np.allclose(polar_histogram(offset, gradient), expected)


def test_an_ellipse_is_made_rounder_and_its_gradients_stay_across_its_edge():
    """POLAR-3: axes of 3 and 1 have an elongation of 0.8."""
    angle, slant = np.linspace(0, 2 * np.pi, 400, endpoint=False), np.exp(0.7j)
    offset = slant * (3 * np.cos(angle) + 1j * np.sin(angle))
    offset, gradient = made_rounder(offset, slant * (np.cos(angle) + 3j * np.sin(angle)))
    assert [abs(offset).max(), abs(offset).min()] == pytest.approx([3 - 0.8, 1 + 0.8 / 3])
    along = np.roll(offset, 1) - np.roll(offset, -1)
    assert np.allclose((gradient * along.conj()).real, 0)


@pytest.mark.parametrize(
    "image",
    [shape(FLAG), draw.noise((20, 31), 1, 255).astype(np.uint8), np.tri(9, 9, dtype=bool)[[4] * 9]],
    ids=["flag", "noise", "a step, of no polarity"],
)
def test_mirrors_quarter_turns_and_inversion_change_only_phases(image):
    """POLAR-1, POLAR-2, POLAR-10, POLAR-11."""
    plain, signature = coefficients(image), dogrsa_polar(image)
    quarter = 1j ** np.arange(7)[:, None, None]
    for changed, expected in (
        (~image, plain),
        (image[::-1], plain.conj()),
        (np.rot90(image), plain * quarter),
    ):
        assert np.allclose(coefficients(changed), expected, atol=1e-7)
        assert polar_distance(dogrsa_polar(changed), [signature]) < 1e-7
        assert np.allclose(magnitudes(dogrsa_polar(changed)), magnitudes(signature), atol=1e-7)
    assert np.linalg.norm(magnitudes(signature)) == pytest.approx(1)


@pytest.mark.parametrize("size", [0.4, 1, 2])
@pytest.mark.parametrize("degrees", [5.6, 17, 130, 251])
def test_a_shape_at_any_angle_and_size_is_far_nearer_to_itself_than_to_others(degrees, size):
    """POLAR-9: 5.6° is half way between two of the angles that are tried."""
    stored = [dogrsa_polar(shape(vertices)) for vertices in (FLAG, TEE, WEDGE)]
    own, *others = polar_distance(dogrsa_polar(shape(FLAG, degrees, size)[::-1]), stored)
    assert own < 0.06
    assert min(others) > 4 * own


@pytest.mark.parametrize("image", [np.zeros((1, 1)), np.ones((40, 30))])
def test_an_image_with_no_edges_has_a_signature_of_zeros(image):
    assert dogrsa_polar(image).tolist() == [0] * 378


@pytest.mark.parametrize("query", [np.ones(24), np.full(378, np.nan)])
def test_what_is_not_a_polar_signature_is_refused(query):
    with pytest.raises(ValueError, match=r"378|finite"):
        polar_distance(query, np.ones((2, 378)))


def test_a_recogniser_trained_upright_names_turned_shapes():
    shapes = {"flag": FLAG, "tee": TEE, "wedge": WEDGE}
    upright = [shape(vertices, 0, size) for size in (0.6, 1) for vertices in shapes.values()]
    model = refimpl.Recognizer("dogrsa-polar").fit(upright, [*shapes] * 2)
    turned = [shape(vertices, angle, 0.8).T for angle in (33, 200) for vertices in shapes.values()]
    assert model.predict(turned).tolist() == [*shapes] * 2


def test_turned_silhouettes_find_their_classes(data):
    """A third of the MPEG-7 classes that no parameter was chosen on."""
    paths = [path for each in sorted((data / "mpeg7").glob("*/"))[1::6] for path in each.iterdir()]
    index, rng = refimpl.Index("dogrsa-polar").add(sorted(paths)), np.random.default_rng(0)
    right = []
    for path in sorted(paths)[::4]:
        turned = Image.open(path).convert("L").rotate(rng.uniform(0, 360), expand=True)
        found = [key for key, _ in index.search(np.asarray(turned), 40)]
        right.append(sum(key.startswith(f"{path.parent}/") for key in found) / 20)
    assert np.mean(right) > 0.88
