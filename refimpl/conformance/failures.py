"""A failure as a file, to read or to run again."""

import os
import re
import shutil
from pathlib import Path

from ..files.writing import replacing
from . import SPEC, Profile, Values, wire
from .runner import Check, Failure


def save(folder: Path, check: Check, profile: Profile, failure: Failure) -> str:
    """Write the request, the expected results and the actual ones, and return the file's path."""
    folder.mkdir(parents=True, exist_ok=True)
    path, given = path_of(folder, check.id), failure.given
    if failure.temporary_file:
        copy = path.with_suffix(".npz")
        with open(given["path"], "rb") as source, replacing(copy) as file:
            shutil.copyfileobj(source, file)
        given = given | {"path": os.path.abspath(copy)}
    record: Values = {"spec": SPEC, "id": check.id, "op": check.op, "profile": profile}
    record |= {"property": check.property, "earlier": failure.earlier, "args": given}
    if failure.mismatch.expected is not None:
        record |= {"expected": failure.mismatch.expected, "actual": failure.mismatch.actual}
    with replacing(path) as file:
        file.write(wire.dumps(record).encode() + b"\n")
    return str(path)


def path_of(folder: Path, id: str) -> Path:
    """A long ID keeps its end, which tells one picture's checks from another's."""
    name = re.sub(r"[^\w-]", ".", id)
    return folder / f"{name if len(name) <= 60 else name[:25] + '..' + name[-33:]}.json"
