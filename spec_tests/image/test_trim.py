"""An object on a plain background is framed the same wherever it lies (TRIM-1 to TRIM-7)."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import refimpl
from refimpl.image import draw
from refimpl.image.clutter import OUTLINES, scenes
from refimpl.image.trim import trim

PADDING = st.tuples(*[st.tuples(st.integers(1, 400), st.integers(1, 400))] * 2)
LEVEL = st.integers(2, 253)


def silhouette(name, radius):
    """The mask of an outline, touching all four sides of its frame."""
    outline = radius * (OUTLINES[name] + 1 + 1j)
    mask = draw.polygon((2 * radius + 1,) * 2, list(zip(outline.imag, outline.real, strict=True)))
    return mask[mask.any(axis=1)][:, mask.any(axis=0)]


@settings(max_examples=100)
@given(st.integers(1, 90), st.integers(1, 90), LEVEL, st.integers(0, 255), PADDING, PADDING)
def test_any_object_is_framed_the_same_wherever_it_lies(rows, cols, ground, top, here, there):
    thing = (255 - draw.noise((rows, cols), 0, top)).astype(np.uint8)
    one, other = (np.pad(thing, padding, constant_values=ground) for padding in (here, there))
    if np.ptp(one) >= 16:
        assert np.array_equal(trim(one, 60), trim(other, 60))


@pytest.mark.parametrize("name", OUTLINES)
@pytest.mark.parametrize("radius", [20, 200])
def test_a_silhouette_that_touches_its_frame_is_framed_as_one_that_does_not(name, radius):
    mask = silhouette(name, radius)
    for padding in ([(9, 50), (300, 4)], [(0, 50), (0, 0)]):
        assert np.array_equal(trim(mask), trim(np.pad(mask, padding)))


@given(st.sampled_from(list(OUTLINES)), st.integers(15, 200), PADDING)
def test_a_search_gives_the_same_matches_wherever_the_query_lies(name, radius, padding):
    index = refimpl.Index("dogrsa-polar").add([silhouette(n, 40) for n in OUTLINES], list(OUTLINES))
    query = silhouette(name, radius)
    matches = index.search(np.pad(query, padding))
    assert matches == index.search(query)
    assert matches[0].key == name


def test_a_solid_box_keeps_its_size_and_gets_a_margin():
    page = 255 - 200 * draw.rectangle((900, 700), (20, 600), 32, 48)
    assert np.array_equal(trim(page), np.pad(np.full((32, 48), 55), 5, constant_values=255))


@pytest.mark.parametrize("sigma", [2, 8])
def test_a_logo_is_found_on_a_grainy_page(sigma):
    logo = silhouette("star", 40)
    page = 220 - 190 * np.pad(logo, [(100, 1200), (700, 200)])
    scan = np.random.default_rng(0).normal(page, sigma).clip(0, 255).astype(np.uint8)
    assert np.array_equal(trim(scan) < 125, trim(logo) > 125)


@pytest.mark.parametrize("bars", [[(30, 30), (0, 0)], [(0, 0), (3, 90)], [(9, 9), (9, 9)]])
def test_a_letterboxed_photograph_is_the_photograph(bars):
    photograph = draw.noise((350, 420), 0, 150) + np.arange(420) // 6 + 30
    assert np.array_equal(trim(np.pad(photograph, bars)), refimpl.shrink(photograph))


def test_a_letterboxed_picture_of_an_object_is_trimmed_to_the_object():
    picture = 250 - 120 * np.pad(silhouette("star", 40), 30)
    assert np.array_equal(trim(np.pad(picture, [(25, 25), (0, 0)])), trim(picture))


def test_a_shape_with_soft_edges_is_no_photograph():
    letter = np.ones((90, 60), bool)
    letter[18:36, 18:] = letter[54:72, 18:] = False
    assert not trim(refimpl.shrink(np.pad(letter, 20), 47))[:2].any()


def test_photographs_with_no_plain_background_are_only_shrunk(data):
    paths = sorted((data / "caltech101" / "car_side").glob("*.jpg"))[::8]
    assert len(paths) == 16
    for image in map(refimpl.read_image, paths):
        assert np.array_equal(trim(image), refimpl.shrink(image))


@pytest.mark.parametrize("shape", [(1, 1), (1, 400), (50, 70)])
def test_a_blank_image_is_only_shrunk(shape):
    blank = np.full(shape, 90, np.uint8)
    assert np.array_equal(trim(blank), refimpl.shrink(blank))


@settings(max_examples=200)
@given(st.integers(1, 80), st.integers(1, 255), st.integers(0, 30), st.integers(0, 999))
def test_a_trimmed_image_fits_and_is_not_trimmed_again(longest, contrast, grain, seed):
    [scene, *_], _ = scenes(1, seed, (30, 40))
    faded = np.pad(scene.astype(int) * contrast // 255, seed % 7, constant_values=seed % 256)
    image = (faded + draw.noise(faded.shape, seed, grain)).clip(0, 255)
    trimmed = trim(image, longest)
    assert max(trimmed.shape) <= longest
    assert np.array_equal(trim(trimmed, longest), trimmed)
