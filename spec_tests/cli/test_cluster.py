"""A real Dask scheduler and two worker processes, on loopback."""

import json
import logging
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np
import pytest
from distributed import Client

import refimpl
from refimpl.cli.cluster import Cluster
from spec_tests.support import ROOT, drawn, small

IMAGES, LABELS = drawn(30)


class Processes(NamedTuple):
    address: str
    workers: list
    scheduler: subprocess.Popen


@contextmanager
def started(folder, count):
    """A scheduler and so many workers, each a process in `folder`."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    with ExitStack() as stack:

        def dask(role, *options):
            local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            command = sys.executable, "-m", "dask", role, "--scheduler-file", "s", *local, *options
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen(command, cwd=folder, env=environment, **quiet)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(count)]
        with Client(scheduler_file=folder / "s", timeout=120) as client:
            client.wait_for_workers(count, timeout=120)
        yield Processes(json.loads((folder / "s").read_text())["address"], workers, scheduler)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("cluster"), 2) as processes:
        yield processes


def test_every_command_gives_what_a_local_run_gives(cli, cluster, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Paths are relative, and the workers started somewhere else.
    results = []
    for name, where in (("a", ("--jobs", 1)), ("b", ("--scheduler", cluster[0]))):
        method = "--method", "sift-spm", *where
        assert cli("train", "photos", "-o", f"{name}.model", *method)[0] == 0
        assert cli("index", "photos", "-o", f"{name}.index", *method)[0] == 0
        results.append(
            [
                cli("predict", f"{name}.model", "photos", *where),
                cli("search", f"{name}.index", "photos/disc/01.png"),
                cli("evaluate", "photos", "--train", 2, *method),
            ]
        )
    assert results[0] == results[1]
    assert [len(out) for _, out, _ in results[1]] == [18, 10, 1]


def test_a_worker_that_cannot_see_the_files_is_named_and_nothing_is_saved(
    cli, cluster, folder, tmp_path
):
    def unmount(path):
        from refimpl.files import images

        def blind_open(name, mode):
            return open(str(name).replace(path, "/unmounted"), mode)

        images.open = blind_open

    (tmp_path / "model").write_bytes(b"earlier")
    with Client(cluster.address, set_as_default=False) as client:
        blind = client.run(unmount, str(folder))
    command = "train", folder, "-o", tmp_path / "model", "--method", "sift-spm"
    status, _, [message] = cli(*command, "--scheduler", cluster.address)
    assert status == 2
    assert message.split()[2] in blind
    assert f"cannot read a file that can be read here ({folder}" in message
    assert (tmp_path / "model").read_bytes() == b"earlier"


def test_a_file_that_nobody_can_read_is_only_left_out(cli, cluster, folder, tmp_path):
    (folder / "disc/01.png").write_bytes(b"")
    status, _, err = cli("index", folder, "-o", tmp_path / "i", "--scheduler", cluster.address)
    assert (status, "01.png: the file is empty" in err[0], "17 read" in err[1]) == (1, True, True)


def test_a_model_is_sent_once_and_killing_a_worker_changes_nothing(cluster):
    address, workers, _ = cluster
    model = refimpl.Recognizer(small("mtp-mst")).fit(IMAGES[:9], LABELS[:9])

    def kill_midway(results, stage, total):
        for count, result in enumerate(results):
            if count == 20:
                workers[0].kill()
            yield result

    with Cluster(address) as executor:
        submit, sent = executor.client.submit, []
        executor.client.submit = lambda *a, **k: sent.extend(a) or submit(*a, **k)
        scores = model.decision_function(IMAGES, runner=refimpl.Runner(executor, 2, kill_midway))
    assert workers[0].wait(10) == -9
    embed = model.classifier_.encoder.embed
    assert sum(getattr(each, "work", None) == embed for each in sent) == 1
    assert np.allclose(scores, model.decision_function(IMAGES), atol=1e-5)


def test_a_scheduler_that_is_not_there_gets_one_line(cli, folder, monkeypatch):
    monkeypatch.setattr("refimpl.cli.cluster.CONNECT", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held, so that nothing else can be listening there.
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        status, _, err = cli("evaluate", folder, "--scheduler", address)
    assert (status, len(err)) == (2, 1)
    assert address in err[0]


@pytest.mark.parametrize(
    ("victim", "messages"),
    [
        (lambda processes: processes.workers[0], ["lost its last worker", "has no workers"]),
        (lambda processes: processes.scheduler, ["lost the scheduler"]),
    ],
)
def test_a_cluster_that_dies_is_named_and_nothing_is_saved(
    cli, folder, tmp_path, monkeypatch, caplog, victim, messages
):
    def kill_midway(results, stage, total):
        yield next(results)
        victim(processes).kill()
        yield from results

    monkeypatch.setattr("refimpl.cli.workers._progress", kill_midway)
    monkeypatch.setattr("refimpl.cli.cluster.RESTART", 1)
    monkeypatch.setattr("refimpl.cli.cluster.CONNECT", 3)
    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
    with started(tmp_path, 1) as processes:
        where = "--scheduler", processes.address
        status, _, err = cli("index", folder, "-o", tmp_path / "index", *where)
    assert (status, (tmp_path / "index").exists()) == (2, False)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]
    assert all(message in line for message, line in zip(messages, err, strict=True))
