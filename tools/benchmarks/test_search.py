"""Searching large indexes: in memory, from a cold start, and after adding a file."""

import os
import shutil
import subprocess
import sys
import timeit

import faiss
import numpy as np
import pytest

import refimpl
from refimpl.files import store
from refimpl.matching.distances import DISTANCES
from refimpl.pipelines.encoder import Encoder
from refimpl.pipelines.runner import LOCAL
from spec_tests.support import ROOT, small


def blends(vectors, count):
    """Mixtures of two real vectors each, which stand in for more images."""
    rng = np.random.default_rng(0)
    mix = rng.random((count, 1), np.float32)
    return mix * rng.choice(vectors, count) + (1 - mix) * rng.choice(vectors, count)


def write_index(path, encoder, parts):
    """An index of these entries, as docs/format.md lays it out, under keys as long as paths."""
    count = sum(map(len, parts))
    keys = [f"/home/user/photos/{number // 100:05}/IMG_{number:07}.jpg" for number in range(count)]
    header, arrays = encoder.stored()
    header |= {"seed": 0, "any_angle": False, "folder": "", "keys": keys}
    arrays |= {"vectors": parts, "stamps": np.full((count, 2), -1, np.int64)}
    store.write(path, "index", header, arrays)
    return path


def command(*arguments):
    """Run the command line on one BLAS thread, and return its peak memory."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled only once.
    script = (
        "import sys; from refimpl.cli import main; assert not main(sys.argv[1:]); "
        "print(*(line for line in open('/proc/self/status') if 'VmHWM' in line))"
    )
    run = [sys.executable, "-c", script, *map(str, arguments)]
    kilobytes = subprocess.check_output(run, env=environment, stderr=subprocess.DEVNULL).split()[-2]
    return f"peak {int(kilobytes) // 1000} MB"


@pytest.fixture(scope="module")
def million(data, tmp_path_factory):
    images = data.images(data.pick(500, 9))
    queries = images[::25]  # Kept out of the collection: a near copy makes a search easy.
    del images[::25]
    signatures = blends(np.float32([*map(refimpl.dogrsa, images)]), data.pick(10**6, 12_000))
    path = tmp_path_factory.mktemp("million") / "index"
    index = refimpl.Index.load(write_index(path, refimpl.Index().encoder, [signatures]))
    path.unlink()
    peer = faiss.IndexFlat(24, faiss.METRIC_L1)
    peer.add(signatures)
    return index, peer, queries


@pytest.mark.parametrize("side", ["ours", "faiss flat L1"])
def test_a_million_signatures(timed, million, side):
    index, peer, queries = million

    def ours(image):
        return [match.distance for match in index.search(image)]

    def theirs(image):
        return peer.search(np.float32([refimpl.dogrsa(image)]), 10)[0][0] / 6

    assert np.allclose([*map(ours, queries)], [*map(theirs, queries)], atol=1e-6)
    search = ours if side == "ours" else theirs
    work = "search of a million signatures"
    timed(work, side, lambda: [*map(search, queries)], items=len(queries))


def test_polar_signature(timed, data):
    images, encode = data.images(data.pick(200, 3)), refimpl.Index("dogrsa-polar").encoder.encode
    work = "dogrsa-polar, an array to its signature"
    timed(work, "ours", lambda: [*map(encode, images)], rounds=3, items=len(images))


@pytest.mark.parametrize("name", ["dogrsa", "dogrsa-joint", "dogrsa-polar", "mst-sift-vlad"])
def test_a_hundred_thousand_entries(timed, data, tmp_path, name):
    """The command is the timed call, with its file in the page cache; the note has the rest."""
    method = data.pick(refimpl.METHODS[name], small(name))
    images = data.images(data.pick(12 if method.learns else 200, 3))
    encoder = Encoder.fit(method, images[:6], 0, LOCAL)
    vectors = blends(np.array([*map(encoder.encode, images)]), data.pick(1000, 2))
    if method.distance != "intersection":
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    path = write_index(
        tmp_path / "index", encoder, [DISTANCES[method.distance].entry(vectors)] * 100
    )
    [query, *_] = [paths[-1] for paths in data.classes.values()]
    shutil.copy(query, tmp_path)

    def rest(peak):
        index = refimpl.Index.load(path)
        warm = min(timeit.repeat(lambda: index.search(query), number=1, repeat=4))
        grown = command("index", tmp_path, "-o", path)
        size = f"file {path.stat().st_size / 1e6:.0f} MB"
        return f"{size}, {peak}; once loaded {1e3 * warm:.0f} ms; adding a file, {grown}"

    work = "search of 100,000, from a cold start"
    timed(work, f"ours, {name}", lambda: command("search", path, query), rounds=3, note=rest)
    path.unlink()
