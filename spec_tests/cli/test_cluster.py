"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client

import refimpl
from refimpl.cli.workers import Cluster
from spec_tests.support import ROOT, drawn, small

IMAGES, LABELS = drawn(30)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and the workers' processes."""
    folder = tmp_path_factory.mktemp("cluster")
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    with ExitStack() as stack:

        def dask(role, *options):
            local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            command = [
                sys.executable,
                "-m",
                "dask",
                role,
                "--scheduler-file",
                "s",
                *local,
                *options,
            ]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen(command, cwd=folder, env=environment, **quiet)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(scheduler_file=folder / "s", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((folder / "s").read_text())["address"], workers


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


def test_a_model_is_sent_once_and_killing_a_worker_changes_nothing(cluster):
    address, workers = cluster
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
    assert sum(getattr(each, "work", None) is model.classifier_ for each in sent) == 1
    assert np.allclose(scores, model.decision_function(IMAGES), atol=1e-5)


def test_a_scheduler_that_is_not_there_gets_one_line(cli, folder):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held, so that nothing else can be listening there.
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        status, _, err = cli("evaluate", folder, "--scheduler", address)
    assert (status, len(err)) == (2, 1)
    assert address in err[0]
