"""The ``refimpl`` command. Results go to standard output, and all else to standard error.

Exit status: 0 for success, 1 if something was left out or does not conform, 2 for a mistake.
"""

import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

from ..files.writing import check_outputs
from .arguments import parser
from .output import discard, hush_pillow, prepare_streams, say

EXTRAS = {
    "PIL": "images",
    "tqdm": "images",
    "matplotlib": "pictures",
    "hypothesis": "testing",
    "distributed": "dask",
}

# The arguments, of any command, that name what it writes and what it reads.
OUTPUTS = "output", "picture", "json", "junit"
INPUTS = (
    "folder",
    "image",
    "images",
    "model",
    "index",
    "inputs",
    "replay",
    "known_failures",
    "command",
)

PATIENCE = 5  # Seconds after an interrupt in which another does not disturb the tidying up.


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    prepare_streams()
    arguments = parser().parse_args(argv)
    hush_pillow()
    with _interruptible():
        return _run(arguments)


def _run(arguments: Namespace) -> int:
    try:
        check_outputs(_paths(arguments, OUTPUTS), _paths(arguments, INPUTS))
        status = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except ModuleNotFoundError as error:
        if not (extra := EXTRAS.get((error.name or "").partition(".")[0])):
            raise
        say(f"this needs {error.name}, from the extra '{extra}': pip install \".[{extra}]\"")
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        discard(sys.stdout.fileno())
        return 141
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else error)
    except ValueError as error:
        say(error)
    except (MemoryError, BrokenExecutor):
        say("out of memory, or a worker was killed: try fewer --jobs or fewer images")
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    return 2


def _paths(arguments: Namespace, names: Sequence[str]) -> Iterator[str]:
    """The paths that these arguments hold. ``--json`` may be a mere flag, or ``-`` for no file."""
    for name in names:
        given = getattr(arguments, name, None)
        if isinstance(given, list):
            yield from given
        elif isinstance(given, str) and (name, given) != ("json", "-"):
            yield given


@contextmanager
def _interruptible() -> Iterator[None]:
    """Ctrl-C or SIGTERM unwinds once, so that no worker or half-written file remains."""
    first: float | None = None

    def interrupt(*_: object) -> None:
        nonlocal first
        if first is None:
            first = time.monotonic()
            raise KeyboardInterrupt
        if time.monotonic() > first + PATIENCE:
            os._exit(130)

    heeded = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, interrupt) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
