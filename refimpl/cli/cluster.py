"""Per-image work on a Dask cluster, and one clear message when the cluster fails."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from .. import __version__
from ..files.images import UnreadableImage
from ..pipelines.runner import is_path
from .output import say

CONNECT = 10  # Seconds to wait for the scheduler.
RESTART = 30  # Seconds to wait for a new worker when the last one has died.


class Cluster(Executor):
    """A Dask scheduler, for the tasks that `Runner` submits: a job, and a batch of images."""

    def __init__(self, address: str) -> None:
        from distributed import Client

        # These log a traceback for each failure that we report in one line.
        for name in ("distributed", "distributed.client", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self.address = address
        self.client: Any = Client(address, timeout=CONNECT, set_as_default=False)
        self.job = self.shared_job = None
        try:
            self.workers = self.threads()
            self._check_workers()
        except BaseException:
            self.shutdown()
            raise

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Any:
        """Start ``function(job, sources, start)``, and return a task with a future's methods."""
        job, sources, start = arguments
        with self.reporting():
            # As a task's result, a model goes to each worker once, and is remade if they all die.
            if job is not self.job:
                self.job, self.shared_job = job, self.client.submit(_same, job, pure=False)
            task = function, self.shared_job, sources, start
            return _Task(self, self.client.submit(_within, os.getcwd(), *task, pure=False))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect, which cancels whatever tasks remain."""
        self.client.close()

    def threads(self) -> int:
        """How many tasks the workers can run at once."""
        with self.reporting():
            return sum(self.client.nthreads().values())

    def await_workers(self) -> None:
        """Return once the cluster has a worker, as it soon does if dead ones are restarted."""
        if self.threads():
            return
        say(f"{self.address} has lost its last worker: waiting {RESTART} seconds for another")
        deadline = time.monotonic() + RESTART
        while not self.threads():
            if time.monotonic() > deadline:
                raise self._no_workers()
            time.sleep(0.5)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn the many errors of a failing cluster into one that names the cause."""
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        try:
            yield
        except KilledWorker:
            raise ConnectionError(
                f"workers of {self.address} keep dying on the same images: give them more memory"
            ) from None
        except Exception as error:
            cut_off = isinstance(error, CancelledError | CommClosedError)
            if self.client.status == "running" and not cut_off:
                raise
            raise ConnectionError(
                f"lost the scheduler at {self.address}: restart it, and run this again"
            ) from None

    def _check_workers(self) -> None:
        if not self.workers:
            raise self._no_workers()
        # Unlike a function of ours, this expression runs even where refimpl is not installed.
        package = __name__.removesuffix(".cli.cluster")
        ask = f"__import__('importlib').import_module({package!r}).__version__"
        for worker, version in self.client.run(eval, ask, on_error="return").items():
            if version != __version__:
                raise ValueError(
                    f"worker {worker} needs refimpl {__version__}, and says: {version}"
                )

    def _no_workers(self) -> ConnectionError:
        return ConnectionError(
            f"{self.address} has no workers: start some, with `dask worker {self.address}`"
        )


class _Task:
    """A Dask future that does not wait for ever on a cluster with no workers."""

    def __init__(self, cluster: Cluster, future: Any) -> None:
        self.cluster, self.future = cluster, future

    def result(self) -> Any:
        while True:
            try:
                with self.cluster.reporting():
                    return self.future.result(timeout=1)
            except TimeoutError:
                if self.future.status == "error":  # The work itself timed out.
                    raise
                self.cluster.await_workers()

    def cancel(self) -> None:
        self.future.release()


def _same(value: Any) -> Any:
    return value


def _within(folder: str, function: Callable[..., Any], job: Any, sources: Any, start: int) -> Any:
    """Run a task whose relative paths start from the driver's folder, not the worker's."""
    from distributed import get_worker

    results = function(job, [os.path.join(folder, s) if is_path(s) else s for s in sources], start)
    for result in results:
        if isinstance(result, UnreadableImage):
            result.reader = f"worker {get_worker().address}"
    return results
