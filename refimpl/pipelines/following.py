"""Working out what an index must do to match a folder that has changed, or moved.

A file's *stamp* is its size and its time of last change: while that stays, it is not read again.
"""

import os
from typing import NamedTuple

from ..files import Path
from ..files.folders import find_images
from ..files.images import UnreadableImage
from .entries import composed
from .runner import Runner

Stamp = tuple[int, int]


class Snapshot(NamedTuple):
    """Some files of a folder."""

    root: str
    """The folder's absolute path, ending in a separator."""
    stamps: dict[str, Stamp]
    """By absolute path."""

    def name(self, path: str) -> str:
        """A file's path within the folder, spelled so that it survives a move between systems."""
        return composed(path.removeprefix(self.root))


def survey(folder: Path, runner: Runner) -> tuple[Snapshot, set[str]]:
    """The images in a folder now, and the paths that cannot be looked at, which are reported."""
    root = os.path.join(os.path.abspath(folder), "")
    listing = find_images(root)
    stamps, unseen = {}, dict(listing.closed)
    for path in listing.images:
        try:
            status = os.stat(path)
            stamps[path] = as_stamp(status.st_size, status.st_mtime_ns)
        except OSError as error:
            unseen[path] = UnreadableImage(f"{path}: {error.strerror}")
    for reason in unseen.values():
        runner.skip(reason)
    return Snapshot(root, stamps), set(unseen)


def as_stamp(size: int, nanoseconds: int) -> Stamp:
    """A stamp that fits in signed 64-bit integers, whatever a clock said."""
    return size % 2**63, nanoseconds % 2**63


def check_same_folder(was: Snapshot, now: Snapshot) -> None:
    """Refuse a folder that has too little in common with the one indexed to be it."""
    count, present = len(was.stamps), set(now.stamps.values())
    sizes = {now.name(path): size for path, (size, _) in now.stamps.items()}
    untouched = sum(stamp in present for stamp in was.stamps.values())
    if now.root == was.root:
        found = max(untouched, sum(was.name(path) in sizes for path in was.stamps))
        enough = found > 0
    else:  # A copy has new times, but the same names and sizes.
        found = sum(sizes.get(was.name(path)) == size for path, (size, _) in was.stamps.items())
        enough = 2 * found >= count
    if not enough and untouched < count:
        raise ValueError(
            f"{now.root} holds {found} of the {count} images indexed from "
            f"{was.root}: is it the right folder, and mounted? If so, make a new index"
        )


def whereabouts(was: Snapshot, now: Snapshot, unseen: set[str]) -> dict[str, str]:
    """The present path of each indexed file, leaving out only those that are known to be gone.

    A file is sought at its old path, then at its old place within the folder, however its accents
    are spelled. One that is out of reach, as behind a link to an unmounted disk, is not gone.
    """
    out_of_reach = {composed(path) for path in unseen}
    respelled = {now.name(path): path for path in now.stamps if path not in was.stamps}
    found = {path: path for path in was.stamps if path in now.stamps or _within(path, out_of_reach)}
    taken = set(found)
    moved = {path: now.root + path.removeprefix(was.root) for path in was.stamps}
    # Those whose spelling has not changed come first, as two files may differ in nothing else.
    for path in sorted(was.stamps.keys() - taken, key=lambda old: moved[old] not in now.stamps):
        if moved[path] in now.stamps or _within(moved[path], out_of_reach):
            place: str | None = moved[path]
        else:
            place = respelled.get(was.name(path))
        if place and place not in taken:
            found[path] = place
            taken.add(place)
    return found


def _within(path: str, places: set[str]) -> bool:
    """Whether a path is one of these composed `places`, or lies under one."""
    path, below = composed(path), ""
    while places and path not in places and path != below:
        path, below = os.path.dirname(path), path
    return path in places
