"""Results and messages, one to a line whatever the names in them hold."""

import io
import json
import os
import re
import sys
import warnings
from typing import Any


def plain(text: object) -> str:
    """Text with control characters escaped, so that a name cannot forge a line or a column."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text))


def say(message: object) -> None:
    """A message for the person, on standard error, over any progress bar."""
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""
    try:
        print(f"{clear}refimpl: {plain(message)}", file=sys.stderr, flush=True)
    except OSError:  # Nobody is listening, which is no reason to abandon the work.
        discard(sys.stderr.fileno())


def discard(descriptor: int) -> None:
    """Send whatever is written to this file descriptor nowhere, from now on."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def prepare_streams() -> None:
    """Let names go out as the bytes that they are, and stand in for a stream that is closed."""
    for descriptor, name in enumerate(("stdout", "stderr"), 1):
        if getattr(sys, name) is None:  # Else the next file opened would get its descriptor.
            discard(descriptor)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "w", errors="replace"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def hush_pillow() -> None:
    """Its warnings name no file, and a file that cannot be read gets a message of its own."""
    warnings.filterwarnings("ignore", module="PIL")


def emit(as_json: bool, record: dict[str, Any], *columns: object) -> None:
    """One result: the record as JSON, or else the columns with tabs between."""
    print(json.dumps(record) if as_json else "\t".join(map(plain, columns)), flush=True)
