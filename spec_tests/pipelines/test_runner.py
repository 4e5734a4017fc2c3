"""One image's failure costs only that image, and a worker's failure is not blamed on a file."""

import shutil
import time
from concurrent.futures import Executor, Future

import numpy as np
import pytest

import refimpl


def test_an_image_that_the_work_refuses_is_named_and_the_rest_are_done(folder):
    def rows_unless_large(image):
        if len(image) > 9:
            raise ValueError("too large")
        return len(image)

    sources = [folder / "disc/01.png", np.zeros((20, 20)), np.zeros((3, 3))]
    *refused, done = refimpl.Runner().map(rows_unless_large, sources, "")
    assert all(isinstance(error, refimpl.UnreadableImage) for error in refused)
    assert list(map(str, refused)) == [f"{sources[0]}: too large", "image 1: too large"]
    assert done == 3


class Elsewhere(Executor):
    """Runs each task at once, between two calls that change what it can see."""

    def __init__(self, before, after):
        self.before, self.after = before, after

    def submit(self, function, *arguments):
        future = Future()
        self.before()
        future.set_result(function(*arguments))
        self.after()
        return future


def test_files_that_only_the_worker_cannot_see_end_the_run(folder):
    paths, away = sorted(folder.glob("disc/*.png")), folder.with_name("away")
    blind = Elsewhere(lambda: folder.rename(away), lambda: away.rename(folder))
    with pytest.raises(OSError, match=r"a worker cannot read .*01\.png: No such file"):
        list(refimpl.Runner(blind, 1).map(len, paths, ""))


def test_a_file_that_was_still_being_written_is_read_again(folder):
    def finish_writing():
        time.sleep(0.02)  # Files' clocks tick coarsely.
        shutil.copy(folder / "disc/01.png", late)

    (late := folder / "late.png").touch()
    runner = refimpl.Runner(Elsewhere(lambda: None, finish_writing), 1)
    assert list(runner.map(len, [late, late], "")) == [48, 48]
