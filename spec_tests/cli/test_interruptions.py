"""Commands whose surroundings fail them: closed streams, and an impatient Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import nullcontext

import psutil
import pytest

import refimpl
from refimpl.cli import workers
from spec_tests.support import ROOT, write_classes

COMMAND = sys.executable, "-m", "refimpl"


@pytest.mark.parametrize("redirection", ["2>&-", ">&- 2>&-", "2>/dev/full"])
def test_work_is_saved_though_nobody_can_be_told(folder, tmp_path, redirection):
    (folder / "empty.png").touch()
    index = *COMMAND, "index", folder, "-o", tmp_path / "index", "--jobs", "1"
    run = subprocess.run(
        ["sh", "-c", f'"$@" {redirection}', "sh", *index], cwd=ROOT, capture_output=True
    )
    assert (run.returncode, run.stdout) == (1, b"")
    assert len(refimpl.Index.load(tmp_path / "index")) == 18


def test_two_quick_interrupts_end_the_command_and_its_workers(tmp_path):
    folder = write_classes(tmp_path / "photos", 60)
    (folder / "a.png").touch()  # Read first, so its message shows that the workers have started.
    command = *COMMAND, "predict", tmp_path / "model", *[folder] * 200, "--jobs", "2"
    refimpl.Recognizer("dogrsa").fit(sorted(folder.glob("*/0?.png")), list("abcdeabcde")).save(
        tmp_path / "model"
    )
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with psutil.Popen(command, cwd=ROOT, start_new_session=True, text=True, **streams) as run:
        try:
            assert "a.png" in run.stderr.readline()
            children = run.children()
            for _ in range(2):
                os.killpg(run.pid, signal.SIGINT)
                time.sleep(0.005)
            _, messages = run.communicate(timeout=30)  # Its end shows that no child holds the pipe.
        finally:
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
    assert len(children) >= 2
    assert (run.returncode, messages.splitlines()[-1]) == (130, "refimpl: interrupted")


def test_a_pool_on_windows_has_no_more_processes_than_it_allows(monkeypatch):
    monkeypatch.setattr(workers, "sys", Namespace(platform="win32"))
    monkeypatch.setattr(workers, "_pool", nullcontext)
    with workers.running(Namespace(jobs=128, scheduler=None), workers.Skipped()) as runner:
        assert (runner.executor, runner.workers) == (61, 61)
