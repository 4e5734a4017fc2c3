"""Arrays as users bring them (GREY-1 to GREY-4), and pictures of nothing (EDGE-4)."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

import refimpl
from refimpl.image import draw
from refimpl.image.trim import trim

LEVELS = draw.noise((9, 13), 0, 255).astype(np.uint8)
RGB = np.dstack([LEVELS] * 3)
FORMS = {
    "uint16": LEVELS.astype(np.uint16) * 257,
    "big-endian": (LEVELS.astype(np.uint16) * 257).astype(">u2"),
    "int64": LEVELS.astype(np.int64),
    "float64": LEVELS / 255,
    "float32": (LEVELS / 255).astype(np.float32),
    "float16": (LEVELS / 255).astype(np.float16),
    "float levels": LEVELS.astype(np.float32),
    "int8": (LEVELS.astype(int) - 128).astype(np.int8),
    "int16": (LEVELS.astype(int) * 257 - 32768).astype(np.int16),
    "levels in uint16": LEVELS.astype(np.uint16),
    "float rgba": np.dstack([RGB / 255, np.ones(LEVELS.shape)]),
    "one channel": LEVELS[..., None],
    "rgb": RGB,
    "rgba": np.dstack([RGB, np.full_like(LEVELS, 255)]),
    "fortran": np.asfortranarray(RGB),
    "reversed": LEVELS[::-1, ::-1].copy()[::-1, ::-1],
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_picture_gives_the_same_result_and_is_not_changed(form):
    picture = FORMS[form].view()
    picture.flags.writeable = False
    assert np.array_equal(refimpl.grey(picture), LEVELS)
    assert np.array_equal(refimpl.torque_map(picture, 3, 5), refimpl.torque_map(LEVELS, 3, 5))
    assert np.array_equal(refimpl.dogrsa(picture), refimpl.dogrsa(LEVELS))


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint16, np.int64, float])
def test_masks_are_black_and_white(dtype):
    assert np.array_equal(refimpl.grey((LEVELS > 99).astype(dtype)), 255 * (LEVELS > 99))


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (np.full((4, 5), np.nan), "NaN"),
        (np.full((4, 5), np.inf), "infinity"),
        (np.dstack([RGB, np.full(LEVELS.shape, np.nan)]), "NaN"),
        (np.moveaxis(RGB, 2, 0), "channels first"),
        (np.zeros((0, 5)), "empty"),
        (np.zeros(7), "not one image"),
        ("photo.jpg", "read_image"),
    ],
)
def test_a_wrong_array_is_refused_with_its_cause(picture, message):
    with pytest.raises(ValueError, match=message):
        refimpl.mtp(picture)


def _jpeg(image):
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=60)
    return np.array(Image.open(file))


def _nothing():
    row, col = np.indices((200, 300))
    noisy = np.random.default_rng(0).normal(120, 3, row.shape).astype(np.uint8)
    vignette = (200 - ((row - 100) ** 2 + (col - 150) ** 2) / 300).astype(np.uint8)
    dark = draw.noise((40, 50, 3), 0, 1).astype(np.uint8)
    flat = [np.full(shape, 90, np.uint8) for shape in ((1, 1), (1, 300), (50, 70))]
    return [*flat, noisy, _jpeg(noisy), (col // 2).astype(np.uint8), vignette, refimpl.grey(dark)]


@pytest.mark.parametrize("image", _nothing())
def test_a_picture_of_nothing_has_no_contours(image):
    patches = refimpl.mtp(image)
    assert len(patches) == 0
    assert refimpl.mst(image, patches).shape == (0, 363)
    assert not refimpl.dogrsa(image).any()
    for method in refimpl.METHODS.values():
        assert not any(found.descriptors.any() for found in method.extract(image))


@pytest.mark.parametrize("integer", [np.uint8, np.int8, np.int16, np.uint64])
def test_a_numpy_integer_shrinks_as_a_python_one(integer):
    image = np.kron(LEVELS, np.ones((40, 40), np.uint8))
    for frame in (refimpl.shrink, trim):
        assert np.array_equal(frame(image, integer(100)), frame(image, 100))


def test_an_image_thinner_than_any_patch_has_none():
    assert len(refimpl.mtp(draw.noise((1, 300), 0, 255))) == 0


def test_grey_shrinking_and_gradients_agree_with_opencv():
    """GREY-2, SHRINK-1, SHRINK-2, EDGE-1."""
    colour = draw.noise((411, 637, 3), 1, 255).astype(np.uint8)
    image = refimpl.grey(colour)
    assert abs(image.astype(int) - cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)).max() <= 1
    exact = cv2.resize(image.astype(float), (300, 194), interpolation=cv2.INTER_AREA)
    assert abs(refimpl.shrink(image) - exact).max() <= 0.501
    for ours, order in zip(refimpl.gradient(image), [(0, 1), (1, 0)], strict=True):
        theirs = cv2.Sobel(image, cv2.CV_16S, *order, borderType=cv2.BORDER_REPLICATE)
        assert np.array_equal(ours, theirs)
