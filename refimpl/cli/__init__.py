"""The ``refimpl`` command. Results go to standard output, and all else to standard error.

Exit status: 0 for success, 1 if something was left out or does not conform, 2 for a mistake.
"""

import io
import os
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor

from .arguments import parser
from .output import hush_pillow, say

EXTRAS = {
    "PIL": "images",
    "tqdm": "images",
    "matplotlib": "pictures",
    "hypothesis": "testing",
    "distributed": "dask",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    arguments = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # File names go out as the bytes that they are.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    hush_pillow()
    # Being told to stop unwinds as Ctrl-C does, so that no worker or half-written file remains.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except ModuleNotFoundError as error:
        if not (extra := EXTRAS.get((error.name or "").partition(".")[0])):
            raise
        say(f"this needs {error.name}, from the extra '{extra}': pip install \".[{extra}]\"")
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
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
    finally:
        signal.signal(signal.SIGTERM, before)
    return 2
