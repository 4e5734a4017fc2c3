"""Our own methods answer alike wherever an object lies, in a frame of any size."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import refimpl
from refimpl.pipelines.encoder import Encoder
from refimpl.pipelines.runner import LOCAL
from spec_tests.support import drawn, small

OURS = ["mst-sift-vlad", "curvature-vlad", "dogrsa-joint", "dogrsa-polar"]
MARGIN = st.integers(3, 700)
MARGINS = st.tuples(st.tuples(MARGIN, MARGIN), st.tuples(MARGIN, MARGIN))


@cache
def encoder(name):
    return Encoder.fit(small(name, words=8), drawn(1)[0], 0, LOCAL)


def star(side, points, ground, ink):
    """A silhouette that touches all four sides of its frame."""
    angles = 0.3 + np.pi * np.arange(2 * points) / points
    corners = np.resize([1, 0.45], 2 * points) * np.exp(1j * angles)
    canvas = Image.new("1", (side, side))
    ImageDraw.Draw(canvas).polygon([(z.real, z.imag) for z in (corners + 1 + 1j) * side / 2], 1)
    return np.where(canvas.crop(canvas.getbbox()), ink, ground).astype(np.uint8)


@pytest.mark.parametrize("name", OURS)
@given(st.integers(30, 400), st.integers(3, 7), st.permutations([0, 120, 255]), MARGINS)
def test_a_silhouette_has_one_vector_in_any_frame_or_none(name, side, points, tones, margins):
    ground, ink, _ = tones
    shape = star(side, points, ground, ink)
    vector = encoder(name).encode(shape)
    assert vector.any()
    framed = np.pad(shape, margins, constant_values=ground)
    assert np.array_equal(encoder(name).encode(framed), vector)


@pytest.mark.parametrize("name", OURS)
@given(st.integers(0, 99), MARGINS, MARGINS)
def test_a_textured_logo_has_one_vector_anywhere_on_a_page(name, seed, here, there):
    texture = drawn(1, seed)[0][0] // 2
    pages = [np.pad(texture, margins, constant_values=255) for margins in (here, there)]
    one, other = map(encoder(name).encode, pages)
    assert one.any()
    assert np.array_equal(one, other)


@pytest.mark.parametrize("name", OURS)
def test_a_letterboxed_photograph_finds_its_original_first(name, photos):
    index = refimpl.Index(small(name)).add(photos, range(len(photos)))
    letterboxed = (np.pad(photo, [(90, 140), (0, 0)]) for photo in photos)
    assert [index.search(each, 1)[0].key for each in letterboxed] == [*range(len(photos))]


def test_a_papers_method_describes_the_whole_frame():
    shape = star(40, 5, 0, 255)
    left, right = (np.pad(shape, [(9, 9), sides]) for sides in [(9, 200), (200, 9)])
    assert encoder("sift-llc").encode(left) @ encoder("sift-llc").encode(right) < 0.5
