"""One picture, saved as people save it, reads as the same grey array."""

import numpy as np
import pytest
from PIL import Image

import refimpl
from spec_tests.support import drawn

LEVELS = drawn(1)[0][2]
GREY = Image.fromarray(LEVELS)
DEEP = LEVELS.astype(np.uint16) * 257
OTHER = Image.fromarray(255 - LEVELS)


@pytest.mark.parametrize(
    ("name", "image", "options", "loss"),
    [
        ("a.png", GREY.convert("RGB"), {}, 0),
        ("16.png", Image.fromarray(DEEP), {}, 0),
        ("16.pgm", Image.fromarray(DEEP), {}, 0),
        ("little.tif", Image.fromarray(DEEP), {}, 0),
        ("big.tif", Image.fromarray(DEEP.astype(">u2")), {}, 0),
        ("float.tif", Image.fromarray((LEVELS / 255).astype(np.float32)), {}, 0),
        ("32.tif", GREY.convert("I"), {}, 0),
        ("opaque.png", GREY.convert("LA"), {}, 0),
        ("palette.gif", GREY.convert("P"), {}, 0),
        ("a.bmp", GREY, {}, 0),
        ("a.webp", GREY, {"lossless": True}, 0),
        ("moving.gif", GREY, {"save_all": True, "append_images": [OTHER]}, 0),
        ("pages.tif", GREY, {"save_all": True, "append_images": [OTHER]}, 0),
        ("really-a-png.jpg", GREY, {"format": "PNG"}, 0),
        ("CMYK.JPG", GREY.convert("CMYK"), {"quality": 98}, 4),
        ("progressive.jfif", GREY, {"quality": 98, "progressive": True}, 4),
    ],
)
def test_every_format_reads_as_the_same_levels(tmp_path, name, image, options, loss):
    image.save(tmp_path / name, **options)
    read = refimpl.read_image(tmp_path / name)
    assert read.dtype == np.uint8
    assert abs(read.astype(int) - LEVELS).max() <= loss


def test_one_bit_is_black_and_white(tmp_path):
    Image.fromarray(LEVELS > 150).save(tmp_path / "a.png")
    assert np.array_equal(refimpl.read_image(tmp_path / "a.png"), 255 * (LEVELS > 150))


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_exif_orientation_is_applied(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(LEVELS)).save(tmp_path / f"a.{suffix}", exif=exif, lossless=True)
    assert np.array_equal(refimpl.read_image(tmp_path / f"a.{suffix}"), LEVELS)


def test_all_eight_orientations_of_a_photograph_come_upright(data):
    first, *others = (refimpl.read_image(p) for p in sorted((data / "photos-exif").glob("*.jpg")))
    assert len(others) == 7
    # JPEG noise makes up to 3.3 levels of difference, and a mirror would make 71.
    assert all(abs(other.astype(int) - first).mean() < 5 for other in others)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "L", "RGB", "I;16"])
def test_what_is_transparent_is_white(tmp_path, mode):
    hidden = LEVELS < 90
    levels = np.where(hidden, 7, LEVELS).astype(np.uint8)
    image = Image.fromarray(levels * np.uint16(257)) if mode == "I;16" else Image.fromarray(levels)
    image = image.convert(mode)
    keys = {"P": 7, "L": 7, "RGB": (7, 7, 7), "I;16": 7 * 257}
    if mode not in keys:
        image.putalpha(Image.fromarray(~hidden))
    image.save(tmp_path / "a.png", transparency=keys.get(mode))
    assert np.array_equal(refimpl.read_image(tmp_path / "a.png"), np.where(hidden, 255, LEVELS))


def test_pngsuite_reads_as_opencv_sees_it(data):
    import cv2

    paths = sorted((data / "pngsuite").glob("*.png"))
    assert len(paths) == 52
    for path in paths:
        theirs = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        theirs = theirs[..., [2, 1, 0, 3][: theirs.shape[2]]] if theirs.ndim == 3 else theirs
        expected = refimpl.grey(theirs)
        if path.name == "tbbn0g04.png":  # OpenCV drops a grey key colour, here that of the corner.
            expected = np.where(expected == expected[0, 0], 255, expected)
        # Pillow keeps only the top byte of 16-bit colour and alpha.
        loss = 2 * path.stem.endswith("16")
        assert abs(refimpl.read_image(path).astype(int) - expected).max() <= loss, path.name
        twin = path.with_name(path.name.replace("basi", "basn"))
        assert np.array_equal(refimpl.read_image(path), refimpl.read_image(twin))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda png: png[: len(png) // 2], "truncated"),
        (lambda png: b"", "empty"),
        (lambda png: b"some notes", "not an image"),
        (lambda png: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99), "format that Pillow lacks"),
        (None, "No such file"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, content, cause):
    GREY.save(tmp_path / "good.png")
    if content:
        (tmp_path / "bad.png").write_bytes(content((tmp_path / "good.png").read_bytes()))
    with pytest.raises(refimpl.UnreadableImage, match=f"bad.png: .*{cause}"):
        refimpl.read_image(tmp_path / "bad.png")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [10_000, 20_000])
def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path, side):
    (tmp_path / "huge.pgm").write_bytes(b"P5 %d %d 255 " % (side, side))
    with pytest.raises(refimpl.UnreadableImage, match=r"huge.pgm: .*limit of \d+ pixels"):
        refimpl.read_image(tmp_path / "huge.pgm")
