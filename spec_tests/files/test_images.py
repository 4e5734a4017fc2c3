"""One picture, saved as people save it, reads as the same grey array."""

import io
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import refimpl
from refimpl.pipelines.runner import as_sources, load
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


FULL = refimpl.grey(LEVELS.astype(np.int32) * 1000)  # The same picture, from black to white.
COLOUR = np.dstack([FULL] * 3).astype(np.uint16)
TWELVE_BITS = np.rint(COLOUR / 255 * 4095).astype(np.uint16)


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (~(FULL * np.uint16(257)), {"photometric": "miniswhite"}),
        (np.float32(1 - FULL / 255), {"photometric": "miniswhite"}),
        (~FULL, {"photometric": "miniswhite"}),
        ((FULL.astype(int) - 128).astype(np.int8), {}),
        (FULL.astype(np.int16) * 12 - 1000, {}),
        (FULL * np.uint32(16843009), {}),
        (FULL * np.float32(3) - 70, {}),
        (TWELVE_BITS[..., 0], {"byteorder": ">"}),
        (TWELVE_BITS, {}),
        (TWELVE_BITS, {"byteorder": ">"}),
        (COLOUR, {}),
        (np.moveaxis(COLOUR * 257, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}),
    ],
)
def test_a_tiff_reads_as_it_looks(tmp_path, samples, options, compression):
    tifffile.imwrite(tmp_path / "a.tif", samples, compression=compression, **options)
    assert np.array_equal(refimpl.read_image(tmp_path / "a.tif"), FULL)


def test_twelve_bits_of_colour_in_a_png_keep_their_low_bytes(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), TWELVE_BITS)
    assert np.array_equal(refimpl.read_image(tmp_path / "a.png"), FULL)


def test_a_nearly_black_jpeg_is_no_mask(tmp_path):
    Image.fromarray(np.uint8(3) * (LEVELS > 150)).save(tmp_path / "a.jpg")
    assert not refimpl.read_image(tmp_path / "a.jpg").any()


def save_turned(path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    GREY.save(path, exif=exif)
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_paths_open_files_and_pillow_images_give_one_result(tmp_path, suffix, orientation):
    path = save_turned(tmp_path / f"a.{suffix}", orientation)
    with open(path, "rb") as file, Image.open(path) as fresh, Image.open(path) as decoded:
        expected = np.asarray(ImageOps.exif_transpose(Image.open(file)))
        decoded.load()
        for source in (path, file, fresh, decoded):
            assert np.array_equal(load(source), expected)
        assert np.array_equal(refimpl.read_image(file), expected)
        assert np.array_equal(refimpl.dogrsa(fresh), refimpl.dogrsa(expected))


def test_open_files_pipes_and_pillow_images_reach_other_processes(tmp_path):
    path = save_turned(tmp_path / "a.png", 6)
    reader, writer = os.pipe()
    os.write(writer, path.read_bytes()), os.close(writer)
    with (
        open(path, "rb") as file,
        open(reader, "rb") as pipe,
        Image.open(path) as fresh,
        Image.open(path) as decoded,
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        decoded.load()
        sources = as_sources([file, pipe, fresh, decoded])
        results = list(refimpl.Runner(pool, 1).map(np.copy, sources, ""))
    assert np.array_equal(results, [np.rot90(LEVELS, -1)] * 4)


@pytest.mark.parametrize("mode", ["P", "CMYK", "LA", "YCbCr"])
def test_a_pillow_image_in_any_mode_is_taken_as_it_looks(mode):
    assert np.array_equal(refimpl.grey(GREY.convert(mode)), LEVELS)


def test_one_odd_exif_field_leaves_a_photograph_readable_and_upright(tmp_path):
    orientation = b"\x12\x01\x03\0\x01\0\0\0\x06\0\0\0"
    resolution_as_text = b"\x1a\x01\x02\0\x03\0\0\x0072\0\0"
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + orientation + resolution_as_text + bytes(4)
    Image.fromarray(np.rot90(LEVELS)).save(tmp_path / "a.jpg", exif=exif, quality=98)
    assert abs(refimpl.read_image(tmp_path / "a.jpg").astype(int) - LEVELS).max() <= 4


def test_postscript_and_raw_files_are_refused_and_start_no_program(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(subprocess, "Popen", lambda *command, **_: started.append(command))
    GREY.save(tmp_path / "a.jpg", "EPS")
    GREY.save(tmp_path / "a.NEF", "TIFF")
    for name, cause in [("a.jpg", "not an image"), ("a.NEF", "a camera RAW file")]:
        with pytest.raises(refimpl.UnreadableImage, match=f"{name}: {cause}"):
            refimpl.read_image(tmp_path / name)
    assert not started


def test_a_file_open_as_text_or_alone_is_refused():
    with pytest.raises(refimpl.UnreadableImage, match="'rb'"):
        refimpl.read_image(io.StringIO("P2 1 1 1 0"))
    for lone in (io.BytesIO(), GREY):
        with pytest.raises(ValueError, match="put it in a list"):
            as_sources(lone)
