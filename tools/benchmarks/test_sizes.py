"""Every stage on a tiny and a huge image, every method on a photograph, and every command."""

import os
import shutil
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from distributed import LocalCluster

import refimpl
from refimpl.cli.cluster import Cluster
from refimpl.pipelines.encoder import Encoder
from refimpl.pipelines.runner import LOCAL
from spec_tests.support import ROOT

STAGES = {
    "grey": lambda image: refimpl.grey(image[..., None].repeat(3, axis=2)),
    "shrink": refimpl.shrink,
    "edges": refimpl.edges,
    "torque_map": lambda image: refimpl.torque_map(image, 21, 31, diagonal=True),
    "naive_torque_map": lambda image: refimpl.naive_torque_map(image, 3, 5),
    "mtp, mst": lambda image: refimpl.mst(image, refimpl.mtp(image, limit=10_000)),
    "dogrsa": refimpl.dogrsa,
    "dogrsa_joint": refimpl.dogrsa_joint,
    "dense_sift": refimpl.dense_sift,
    "shape_context": refimpl.shape_context,
    "kas": refimpl.kas,
}


def square(data, side):
    """A photograph tiled out to this size, so that its detail does not thin out as it grows."""
    photo = data.images(9)[4]
    photo = cv2.resize(photo, (side, side)) if side < 100 else photo
    return np.pad(photo, (0, side), "symmetric")[:side, :side].copy()


@pytest.mark.parametrize("side", [32, 300, 3000])
@pytest.mark.parametrize("stage", STAGES)
def test_stage(timed, data, stage, side):
    image = square(data, data.pick(side, 32))
    rounds = 1 + 4 * (side < 999)
    timed(
        f"{stage}, by size", f"ours, {side} × {side}", lambda: STAGES[stage](image), rounds=rounds
    )


@pytest.mark.parametrize("name", refimpl.METHODS)
def test_method(timed, data, name):
    known = data.images(data.pick(60, 2))
    images = known[::5]
    del known[::5]
    encoder = Encoder.fit(refimpl.METHODS[name], known, 0, LOCAL)
    run = lambda: [*map(encoder.encode, images)]  # noqa: E731
    timed("an image to its vector", f"ours, {name}", run, rounds=2, items=len(images))


def run(*arguments):
    """Run Python on one BLAS thread, and return the peak memory of its largest process."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled only once.
    # A child inherits its parent's peak, so a small Python stands between this one and the command.
    watch = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=-3, check=True)"
    watch += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss >> 10, 'MB')"
    command = [sys.executable, "-S", "-c", watch, sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, env=environment, text=True).strip()


@pytest.fixture(scope="module")
def work(data, tmp_path_factory):
    """A folder holding ten images in two classes, a model of them, and a query."""
    folder = tmp_path_factory.mktemp("work")
    for name, paths in [*data.classes.items()][-2:]:
        (folder / "ten" / name).mkdir(parents=True)
        for path in paths[:5]:
            shutil.copy(path, folder / "ten" / name)
    shutil.copy(paths[5], folder / "query")
    method = data.pick("mtp-mst", "sift-bow")
    run("-m", "refimpl", "train", folder / "ten", "-o", folder / "model", "--method", method)
    np.save(folder / "huge", square(data, data.pick(3000, 64)))
    return folder


@pytest.mark.parametrize("size", ["ten", "all"])
@pytest.mark.parametrize(
    "command",
    [
        "index {folder} -o {size}.index",
        "search {size}.index query",
        "train {folder} -o {size}.model --method dogrsa-joint",
        "predict {size}.model {folder}",
        "evaluate {folder} --method dogrsa-joint --train 3",
        "evaluate {folder} --task retrieve",
    ],
)
def test_command_on_a_folder(timed, data, work, monkeypatch, command, size):
    monkeypatch.chdir(work)
    folder = data.folder if size == "all" else "ten"
    arguments = [word.format(folder=folder, size=size) for word in command.split()]
    name = " ".join(word for word in command.split() if word.isalpha())
    timed(
        name, f"ours, {size} images", lambda: run("-m", "refimpl", *arguments), rounds=1, note=str
    )


@pytest.mark.parametrize(
    "command",
    [
        "-c pass",
        "-c __import__('numpy')",
        "-c __import__('refimpl')",
        "-c __import__('refimpl').mtp(__import__('numpy').load('huge.npy'))",
        "-m refimpl predict model query",
        "-m refimpl describe query -o out.npz",
        "-m refimpl show query -o out.png",
    ],
)
def test_command_on_one_image(timed, work, monkeypatch, command):
    monkeypatch.chdir(work)
    name = command.replace("__import__", "")[3:40]
    timed(
        name, "ours", lambda: run(*command.split()), rounds=1 if "huge" in command else 5, note=str
    )


@pytest.mark.parametrize("jobs", [2, 1])
def test_jobs(timed, data, work, jobs):
    paths = [each[0] for each in data.classes.values()]
    command = "-m", "refimpl", "predict", work / "model", *paths, "--jobs", jobs
    timed(
        "predict, an image a class",
        f"{'ours, ' * (jobs - 1)}--jobs {jobs}",
        lambda: run(*command),
        rounds=1,
    )


def test_memory_of_training(timed, data):
    """With few patches, for speed: the vectors and the sample are as large as ever."""
    script = f"""
import dataclasses, refimpl
from refimpl.files.folders import find_classes
classes, method = find_classes({data.folder!r}, print), refimpl.METHODS["mtp-mst"]
few = dataclasses.replace(method.channels[0].features, scales=(30,), limit=500)
channels = tuple(dataclasses.replace(channel, features=few) for channel in method.channels)
paths, labels = zip(*((path, name) for name in classes for path in classes[name]))
refimpl.Recognizer(dataclasses.replace(method, channels=channels)).fit(paths, labels)
"""
    timed(
        "train, vectors of mtp-mst",
        "ours, all images",
        lambda: run("-c", script),
        rounds=1,
        note=str,
    )


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as each, Cluster(each.scheduler_address) as executor:
        yield refimpl.Runner(executor, 2)


@pytest.mark.parametrize(("name", "count"), [("mtp-mst", 128), ("sift-llc", 512), ("dogrsa", 4096)])
def test_share_of_a_clusters_driver(timed, data, cluster, name, count):
    """This process is the driver and the scheduler, and its processor time limits the cluster."""
    paths = [path for each in data.classes.values() for path in each][: data.pick(count, 2)]
    encode = Encoder.fit(refimpl.METHODS[name], paths[:3], 0, LOCAL).encode

    def share():
        wall, own = time.perf_counter(), time.process_time()
        assert sum(vector.any() for vector in cluster.map(encode, paths, "")) == len(paths)
        own, wall = time.process_time() - own, time.perf_counter() - wall
        return f"driver {1e3 * own / len(paths):.2f} ms an image, {own / (2 * wall):.1%} of all"

    timed("two Dask workers", f"ours, {name}", share, rounds=1, items=len(paths), note=str)
