"""From a phone's JPEG to its vector, against OpenCV's reduced decoding alone."""

import cv2
import numpy as np
import pytest
from PIL import Image

import refimpl
from refimpl.pipelines.encoder import Encoder
from refimpl.pipelines.runner import LOCAL, load


@pytest.fixture(scope="module")
def photograph(data, tmp_path_factory):
    """Twelve megapixels with detail at every scale: a mosaic of the images, at quality 90."""
    paths = [path for paths in data.classes.values() for path in paths[:4]]
    across = data.pick(20, 4)
    tiles = [np.asarray(Image.open(path).convert("RGB").resize((200, 150))) for path in paths]
    mosaic = np.resize(tiles, (across, across, 150, 200, 3))
    path = tmp_path_factory.mktemp("phone") / "photograph.jpg"
    Image.fromarray(np.hstack(np.hstack(mosaic))).save(path, quality=90)
    return str(path)


@pytest.mark.parametrize("side", ["OpenCV, decoding only", "ours, dogrsa", "ours, dogrsa-polar"])
def test_a_large_jpeg_to_its_vector(timed, photograph, side):
    def ours(name):
        encoder = Encoder.fit(refimpl.METHODS[name], [], 0, LOCAL)
        return lambda: encoder.encode(load(photograph, encoder.method.framing))

    def theirs():
        return cv2.imread(photograph, cv2.IMREAD_REDUCED_GRAYSCALE_8)

    call = ours(side.removeprefix("ours, ")) if side.startswith("ours") else theirs
    assert timed("12-megapixel JPEG to vector", side, call, rounds=15).any()
