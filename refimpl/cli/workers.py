"""Where a command's per-image work runs: here, in a pool of processes, or on a Dask cluster."""

import os
import signal
import threading
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager
from typing import Any

from .. import __version__
from ..files.images import UnreadableImage
from ..pipelines.runner import Runner, is_path
from .output import hush_pillow, say

BLAS_THREADS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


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
        workers = arguments.jobs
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


class Cluster(Executor):
    """A Dask scheduler, for the tasks that `Runner` submits: some work, and a batch of images."""

    def __init__(self, address: str) -> None:
        from distributed import Client

        self.client: Any = Client(address, timeout=10, set_as_default=False)
        self.executor = self.client.get_executor(pure=False)
        self.workers = sum(self.client.nthreads().values())
        self.work = self.shared = None
        if not self.workers:
            self.shutdown()
            raise ValueError(f"{address} has no workers: start some, with `dask worker {address}`")
        # Unlike a function of ours, this expression runs even where refimpl is not installed.
        ask = (
            f"__import__('importlib').import_module({__package__.rpartition('.')[0]!r}).__version__"
        )
        for worker, version in self.client.run(eval, ask, on_error="return").items():
            if version != __version__:
                self.shutdown()
                raise ValueError(
                    f"worker {worker} needs refimpl {__version__}, and says: {version}"
                )

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        work, sources, start = arguments
        # As a task's result, a model goes to each worker once, and is remade if they all die.
        if work is not self.work:
            self.work, self.shared = work, self.client.submit(_same, work, pure=False)
        return self.executor.submit(_within, os.getcwd(), function, self.shared, sources, start)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self.client.close()


def _same(value: Any) -> Any:
    return value


def _within(folder: str, function: Callable[..., Any], work: Any, sources: Any, start: int) -> Any:
    """Run a task whose relative paths start from the driver's folder, not the worker's."""
    return function(work, [os.path.join(folder, s) if is_path(s) else s for s in sources], start)
