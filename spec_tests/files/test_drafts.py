"""A large JPEG that the decoder reduces gives nearly the image that a full decoding does."""

import io

import numpy as np
import pytest
from PIL import Image

import refimpl
from refimpl.files.images import read_draft
from refimpl.image import draw
from refimpl.pipelines.runner import Framing, load
from spec_tests.support import drawn

SCENES = drawn(1)[0]
DISC = draw.disc((1800, 2400), (900, 700), 500)


def jpeg(image, **options):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90, **options)
    return file


def enlarged(size):
    return Image.fromarray(SCENES[2]).resize(size, Image.Resampling.BILINEAR)


@pytest.mark.parametrize(
    ("cols", "decoded"), [(599, 599), (600, 300), (2399, 600), (2400, 300), (4000, 500)]
)
def test_the_decoder_reduces_as_far_as_leaves_enough_pixels(cols, decoded):
    file = jpeg(enlarged((cols, 480)).convert("RGB"))
    assert read_draft(file, 300, of_object=False).shape[1] == decoded
    assert refimpl.read_image(file).shape == (480, cols)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_draft_is_upright_and_close_to_the_exact_means(mode):
    exif = Image.Exif()
    exif[0x0112] = 6
    file = jpeg(enlarged((2400, 1920)).convert(mode), exif=exif, progressive=True)
    exact, draft = load(file, Framing()), load(file, Framing(draft=True))
    assert draft.shape == (300, 240)
    assert abs(draft.astype(int) - exact).max() <= 2


@pytest.mark.parametrize(
    "picture",
    [
        lambda: np.where(DISC[..., None], np.uint8([255, 0, 0]), np.uint8([0, 128, 0])),
        lambda: ~(DISC ^ draw.disc(DISC.shape, (900, 700), 499)),
        lambda: ~draw.disc(DISC.shape, (1500, 300), 40),
        lambda: ~draw.disc(DISC.shape, (1500, 300), 3),
    ],
    ids=["equally bright colours", "thin line", "small object", "tiny object"],
)
def test_what_a_draft_would_lose_is_decoded_in_more_detail(picture):
    file = jpeg(Image.fromarray(picture()))
    exact = load(file, Framing(trim=True))
    assert refimpl.dogrsa(exact).any()
    assert np.array_equal(load(file, Framing(trim=True, draft=True)), exact)


@pytest.mark.filterwarnings("error")
def test_a_photograph_of_200_megapixels_finds_its_small_copy():
    file = jpeg(enlarged((1632, 1224)).resize((16320, 12240), Image.Resampling.NEAREST))
    index = refimpl.Index().add([enlarged((300, 225)), *SCENES[:2]], ["star", "cross", "disc"])
    assert index.search(file, 1)[0].key == "star"


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_jpeg_over_its_limit_is_refused_from_the_header_alone():
    small = jpeg(enlarged((515, 515))).getvalue()
    huge = small.replace((515).to_bytes(2) * 2, (17000).to_bytes(2) * 2, 1)
    with pytest.raises(refimpl.UnreadableImage, match="17000×17000 is over the limit of 268435455"):
        load(io.BytesIO(huge), Framing(draft=True))
    assert Image.MAX_IMAGE_PIXELS == 268435455 // 3
