"""The same work by this tree and by release 0.1.1, whose tuning ran through its equations."""

import importlib
import io
import subprocess
import sys
import time
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import refimpl
from refimpl.kernels.windows import Window
from refimpl.torque.integral import sum_maps
from spec_tests.support import ROOT
from tools.benchmarks.test_features import upright

RELEASE_0_1_1 = "dc3dcab"
METHODS = ["mtp-mst", "dense-mst", "sift-llc", "shape-context", "kas", "sift-spm", "dogrsa"]
METHODS += ["dogrsa-joint", "dogrsa-joint, untrimmed", "mst-sift-vlad"]
STAGES = {
    "mtp and mst": lambda package, image: package.mst(
        image, package.mtp(image, thin=True), thin=True
    ),
    "mtp and mst, unthinned": lambda package, image: package.mst(
        image, package.mtp(image, thin=False, limit=10_000), thin=False
    ),
    "torque_map": lambda package, image: package.torque_map(
        image, 21, 31, diagonal=True, thin=True
    ),
    "dense_sift": lambda package, image: package.dense_sift(image),
}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """The package as it was in release 0.1.1, from the repository's history."""
    command = ["git", "archive", "--format=zip", f"{RELEASE_0_1_1}:refimpl"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("release")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder / "refimpl_0_1_1")
    sys.path.append(str(folder))
    return importlib.import_module("refimpl_0_1_1")


@pytest.fixture
def race(record, data):
    """Times two functions on each input in turn, so that a busy moment slows both alike."""

    def run(work, ours, theirs, inputs):
        seconds = np.empty((data.pick(5, 1), len(inputs), 2))
        for round, item, side in np.ndindex(seconds.shape):
            start = time.perf_counter()
            (ours, theirs)[side](inputs[item])
            seconds[round, item, side] = time.perf_counter() - start
        for side, best in zip(["ours", "release 0.1.1"], seconds.min(axis=0).T, strict=True):
            record(f"0.1.1: {work}", side, best.mean())

    return run


@pytest.mark.parametrize("name", STAGES)
def test_stage(race, old, images, name):
    stage = STAGES[name]
    np.testing.assert_allclose(*(stage(each, images[0])[0] for each in (refimpl, old)), atol=1e-6)
    race(name, lambda image: stage(refimpl, image), lambda image: stage(old, image), images)


def test_torque_maps(race, old, images):
    def task(image):
        force = refimpl.forces(*refimpl.edges(image))
        return force, sorted(upright(force))

    def ours(task):
        force, sides = task
        windows = [Window(*each, diagonal=False) for each in sides]
        maps = sum_maps(force, windows)
        return sum(1 for _ in map(maps.map_of, windows))

    def theirs(task):
        return sum(1 for _ in old.torque.maps.torque_maps(*task, False))

    tasks = [*map(task, images)]
    assert ours(tasks[0]) == theirs(tasks[0])
    race("torque maps", ours, theirs, tasks)


@pytest.mark.parametrize("row", METHODS)
def test_an_image_to_its_vector(race, old, data, images, row):
    name, _, untrimmed = row.partition(", ")
    ours = replace(refimpl.METHODS[name], trim=False) if untrimmed else refimpl.METHODS[name]
    known = data.images(data.pick(60, 1))[::3]
    encoders = [
        package.pipelines.encoder.Encoder.fit(method, known, 0, package.pipelines.runner.LOCAL)
        for package, method in ((refimpl, ours), (old, old.METHODS[name]))
    ]
    race(row, *(each.encode for each in encoders), images[1::2])
