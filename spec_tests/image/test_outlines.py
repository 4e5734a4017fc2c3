"""An outline is an outline however it is stored, and noise is none (GREY-1 to GREY-7, EDGE-4)."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import refimpl
from refimpl.image import draw
from refimpl.image.clutter import scenes
from refimpl.pipelines.runner import Framing, load

IMAGES, _ = scenes(4, seed=3)
MASKS = [image > 165 for image in IMAGES]
ROW, COL = np.indices((150, 200))
VIGNETTE = 200 - ((ROW - 75) ** 2 + (COL - 100) ** 2) / 300


def indexed(images):
    return refimpl.Index().add(images, range(len(images)))


@pytest.fixture(scope="module")
def index():
    return indexed(IMAGES)


@st.composite
def encodings(draw):
    """A type of sample, and the part of its range that black to white is to fill."""
    dtype = np.dtype(draw(st.sampled_from(["i1", "u2", ">i2", "u4", "i4", "i8", "f4", "f8"])))
    if dtype.kind == "f":
        extent = 10 ** draw(st.floats(-6, 9))
        return dtype, extent * draw(st.floats(-100, 100)), extent
    least, most = (max(-(2**52), np.iinfo(dtype).min), min(2**52, np.iinfo(dtype).max))
    extent = min(most - least, 2 ** draw(st.integers(8, 8 * dtype.itemsize)) - 1)
    return dtype, draw(st.integers(least, most - extent)), extent


def encoded(levels, dtype, black, extent):
    samples = black + levels / 255 * extent
    return (samples if dtype.kind == "f" else np.rint(samples)).astype(dtype)


@settings(max_examples=150)
@given(st.integers(0, len(IMAGES) - 1), encodings(), st.booleans())
def test_a_picture_under_any_depth_and_range_finds_itself(index, key, encoding, colour):
    picture = encoded(np.dstack([IMAGES[key]] * 3) if colour else IMAGES[key], *encoding)
    assert index.search(picture, 1)[0].key == key


DEPTHS = [("u2", 0, 2**bits - 1) for bits in (8, 10, 12, 14, 16)]
DEPTHS += [("u1", 0, 255), ("i2", -1000, 3000), ("u4", 0, 2**32 - 1), ("f4", 0, 1), ("f8", 0, 255)]


@pytest.mark.parametrize(("dtype", "black", "extent"), DEPTHS)
@given(st.floats(4, 8), st.sampled_from([128, VIGNETTE]), st.integers(0, 99))
def test_noise_at_any_depth_has_no_contours(dtype, black, extent, sigma, field, seed):
    noise = np.random.default_rng(seed).normal(field, sigma, ROW.shape)
    assert not refimpl.dogrsa(encoded(noise, np.dtype(dtype), black, extent)).any()


def painted(mask, ink, paper, dtype=np.uint8):
    return np.where(mask[..., None], ink, paper).astype(dtype)


@pytest.mark.parametrize(
    "stored",
    [
        lambda mask: painted(mask, (255, 255, 255, 255), (255, 255, 255, 0)),
        lambda mask: painted(mask, (1, 1, 1, 1), (0.3, 9, 0, 0), float),
        lambda mask: painted(mask, (255, 0, 0), (0, 128, 0)),
        lambda mask: painted(mask, (4095, 0, 0, 4095), (0, 2056, 0, 4095), np.uint16),
        lambda mask: painted(mask, 2, 0),
        lambda mask: painted(mask, (2, 2, 2), 0),
        lambda mask: painted(mask, 2, 1, np.int64),
        lambda mask: painted(mask, 1, -1, np.int8),
        lambda mask: painted(mask, 107, 100),
    ],
)
def test_a_shape_in_any_two_colours_has_the_outline_of_its_mask(stored):
    for mask in MASKS[:5]:
        assert np.array_equal(refimpl.dogrsa(stored(mask)), refimpl.dogrsa(mask))


def test_a_label_mask_is_spread_over_the_range():
    labels = MASKS[0].astype(int) + draw.disc(MASKS[0].shape, (36, 48), 9)
    assert np.array_equal(refimpl.grey(labels), 127 * labels)


@pytest.mark.parametrize("trim", [False, True])
def test_a_rectangle_one_pixel_thick_on_a_large_sheet_finds_its_small_copy(trim):
    def sheet(rows, cols):
        box = np.full((rows, cols), 255, np.uint8)
        inside = box[rows // 5 : -rows // 5, cols // 7 : -cols // 7]
        inside[[0, -1]] = inside[:, [0, -1]] = 0
        return load(box, Framing(trim=trim))

    assert indexed([sheet(212, 300), *MASKS]).search(sheet(4961, 7016), 1)[0].key == 0


@pytest.mark.parametrize("sigma", [2, 4, 8])
@pytest.mark.parametrize("quality", [75, 95])
@pytest.mark.parametrize("side", [200, 1000])
def test_a_jpeg_of_nothing_has_no_contours_however_it_is_framed(sigma, quality, side):
    file = io.BytesIO()
    noise = np.random.default_rng(0).normal(120, sigma, (side, side))
    Image.fromarray(noise.astype(np.uint8)).save(file, "JPEG", quality=quality)
    for framing in (Framing(), Framing(trim=True, draft=True)):
        assert not refimpl.dogrsa(load(file, framing)).any()


@pytest.mark.parametrize("levels", [3, 10, 40, 200])
def test_a_ramp_has_no_contours(levels):
    ramp = 40 + COL * levels // 200
    for picture in (ramp, ramp * 257, ramp / 255, 0.2 + COL * levels / 51000):
        assert not refimpl.dogrsa(picture).any()


def test_rounding_errors_in_a_flat_field_are_no_outline():
    assert not refimpl.dogrsa(0.3 + 1e-9 * MASKS[0]).any()


def test_a_faint_object_counts_only_if_it_stands_out_from_the_noise():
    disc, rng = 20 * draw.disc(ROW.shape, (70, 90), 40), np.random.default_rng(0)
    quiet, noisy = (rng.normal(100 + disc, sigma).astype(np.uint8) for sigma in (2, 8))
    assert refimpl.dogrsa(quiet).any()
    assert not refimpl.dogrsa(noisy).any()


@settings(max_examples=100)
@given(st.integers(1, 60), st.integers(0, 20), st.integers(0, 3), st.integers(0, 99))
def test_faint_edges_follow_inversion_turns_and_shifts_exactly(step, grain, turns, salt):
    image = np.full((30, 40), 100, np.uint8)
    image[4:20, 5:25] += np.uint8(step) + draw.noise((16, 20), salt, grain).astype(np.uint8)
    d_row, d_col, halves = refimpl.edges(image)
    assert np.array_equal(refimpl.edges(255 - image), (-d_row, -d_col, halves))
    for move in (lambda a: np.rot90(a, turns), lambda a: np.roll(a, (5, 9), (0, 1))):
        assert np.array_equal(refimpl.edges(move(image)).halves, move(halves))


@settings(max_examples=200)
@given(st.integers(1, 70), st.integers(0, 3), encodings(), st.integers(1, 30), st.integers(0, 99))
def test_grey_leaves_its_own_and_shrunk_images_as_they_are(top, least, encoding, longest, salt):
    levels = least + draw.noise((20, 30), salt, top) * draw.disc((20, 30), (9, 9), salt % 30)
    for picture in (levels, np.dstack([levels, levels, levels // 2]), encoded(levels, *encoding)):
        for image in (refimpl.grey(picture), refimpl.shrink(picture, longest)):
            assert np.array_equal(refimpl.grey(image), image)
