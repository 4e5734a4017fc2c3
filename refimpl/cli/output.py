"""Results and messages, one to a line whatever the names in them hold."""

import json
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
    print(f"{clear}refimpl: {plain(message)}", file=sys.stderr)


def hush_pillow() -> None:
    """Its warnings name no file, and a file that cannot be read gets a message of its own."""
    warnings.filterwarnings("ignore", module="PIL")


def emit(as_json: bool, record: dict[str, Any], *columns: object) -> None:
    """One result: the record as JSON, or else the columns with tabs between."""
    print(json.dumps(record) if as_json else "\t".join(map(plain, columns)), flush=True)
