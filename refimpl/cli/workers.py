"""Where a command's per-image work runs: here, in a pool of processes, or on a Dask cluster."""

import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from typing import Any

from ..files.images import UnreadableImage
from ..pipelines.runner import Runner
from .cluster import Cluster
from .output import hush_pillow, say

BLAS_THREADS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
WINDOWS_POOL = 61  # The most processes that Python allows in one pool there.


class Skipped:
    """Names each image that is left out, once, and remembers whether any was unreadable."""

    def __init__(self) -> None:
        self.said: set[str] = set()
        self.status = 0

    def __call__(self, reason: ValueError) -> None:
        if str(reason) not in self.said:
            self.said.add(str(reason))
            say(reason)
        self.status |= isinstance(reason, UnreadableImage)


@contextmanager
def running(arguments: Namespace, skipped: Skipped) -> Iterator[Runner]:
    """The runner that ``--jobs`` or ``--scheduler`` asks for."""
    with ExitStack() as stack:
        executor: Executor | None = None
        workers = min(arguments.jobs, WINDOWS_POOL) if sys.platform == "win32" else arguments.jobs
        if arguments.scheduler:
            executor = cluster = stack.enter_context(Cluster(arguments.scheduler))
            workers = cluster.workers
        elif workers > 1:
            executor = stack.enter_context(_pool(workers))
        yield Runner(executor, workers, _progress, skipped)


def _progress(results: Iterable[Any], stage: str, total: int) -> Iterable[Any]:
    from tqdm import tqdm

    return tqdm(results, stage, total, leave=False, disable=None, unit="image")


@contextmanager
def _pool(workers: int) -> Iterator[Executor]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Workers read these as they start. Each is one core's work, and needs no threads of its own.
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    from multiprocessing import parent_process

    def follow(parent: Any) -> None:
        parent.join()
        os._exit(1)

    hush_pillow()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, args=[parent_process()], daemon=True).start()
