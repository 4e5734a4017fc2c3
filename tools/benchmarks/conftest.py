"""``python -m pytest tools/benchmarks --caltech FOLDER`` times us and our peers, and prints ratios.

Without ``--caltech`` the inputs are a few drawn scenes, which only shows that the benchmarks run.
"""

import os
from collections import defaultdict
from dataclasses import dataclass

import cv2
import faiss
import pytest
from threadpoolctl import threadpool_limits

import refimpl
from refimpl.files.folders import find_classes
from spec_tests.support import write_classes

TIMES = defaultdict(dict)


def pytest_addoption(parser):
    parser.addoption("--caltech", metavar="FOLDER", help="Caltech-101")


@dataclass
class Data:
    folder: str
    classes: dict
    real: bool

    def pick(self, real, drawn):
        return real if self.real else drawn

    def images(self, count):
        """This many, spread over the classes, as the pipelines see them."""
        paths = [path for paths in self.classes.values() for path in paths[:20]]
        chosen = paths[:: max(1, len(paths) // count)][:count]
        return [refimpl.shrink(refimpl.read_image(path)) for path in chosen]


@pytest.fixture(scope="session")
def data(request, tmp_path_factory):
    real = request.config.getoption("--caltech")
    folder = os.path.abspath(real or write_classes(tmp_path_factory.mktemp("drawn")))
    return Data(folder, find_classes(folder, print), bool(real))


@pytest.fixture(scope="module")
def images(data):
    return data.images(data.pick(24, 2))


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    cv2.setNumThreads(1)
    faiss.omp_set_num_threads(1)
    with threadpool_limits(1):
        yield


@pytest.fixture
def record():
    """Puts the time of one side of some work in the summary."""

    def put(work, side, seconds, flops=0, note=""):
        TIMES[work][side] = seconds, flops, note

    return put


@pytest.fixture
def timed(benchmark, record):
    """Times a call as one side of some work, keeping its best round, and returns its result."""

    def run(work, side, call, *, rounds=5, items=1, flops=0, note=lambda result: ""):
        benchmark.group = work
        result = benchmark.pedantic(call, rounds=rounds)
        if benchmark.stats:
            record(work, side, benchmark.stats["min"] / items, flops, note(result))
        return result

    return run


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter):
    peak = [flops / seconds for seconds, flops, _ in TIMES.get("matrix product", {}).values()]
    for work, sides in TIMES.items():
        peers = [seconds for side, (seconds, *_) in sides.items() if not side.startswith("ours")]
        for side, (seconds, flops, note) in sides.items():
            ratio = " ".join(f"{peer / seconds:.2f}×" for peer in peers if side.startswith("ours"))
            share = f"{flops / seconds / peak[0]:.0%} of peak" if flops and peak else ""
            line = f"{work:38}{side:28}{1e3 * seconds:11.3f} ms {ratio:>8} {share} {note}"
            terminalreporter.write_line(line.rstrip())
