"""Finding the images, and the classes, in a folder as people keep it."""

import os
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from . import Path
from .images import UnreadableImage

# Formats that Pillow may lack are listed too, so that they are reported rather than passed over.
SUFFIXES = tuple(
    f".{suffix}"
    for suffix in (
        *("jpg", "jpeg", "jpe", "jfif", "jp2", "jxl", "mpo", "png", "apng", "gif", "bmp", "tga"),
        *("tif", "tiff", "webp", "pbm", "pgm", "ppm", "pnm", "avif", "heic", "heif"),
    )
)

Skip = Callable[[UnreadableImage], None]


class Listing(NamedTuple):
    images: list[str]
    """Paths that start with the folder as it was given, in code-point order."""
    closed: dict[str, UnreadableImage]
    """Subfolders that could not be listed, and links that lead nowhere."""


def find_images(folder: Path) -> Listing:
    """Every visible image file under `folder`, once each, following links."""
    found, closed, seen = [], {}, set()
    pending = deque([os.fspath(folder)])
    while pending:
        path = pending.popleft()
        try:
            status = os.stat(path)
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            if identity in seen:
                continue
            if os.path.isdir(path) or path == os.fspath(folder):
                seen.add(identity)
                with os.scandir(path) as entries:
                    visible = sorted((e for e in entries if _visible(e.name)), key=lambda e: e.name)
                # Links wait until last, so that a file is known by its own name if it has one here.
                pending.extend(entry.path for entry in visible if entry.is_symlink())
                pending.extendleft(entry.path for entry in visible[::-1] if not entry.is_symlink())
            elif path.lower().endswith(SUFFIXES) and os.path.isfile(path):
                seen.add(identity)
                found.append(path)
        except OSError as error:
            if path == os.fspath(folder):
                raise
            closed[path] = UnreadableImage(f"{path}: {error.strerror}")
    if not found:
        raise ValueError(f"{os.fspath(folder)} holds no images (.jpg, .png, .tif and the like)")
    return Listing(sorted(found), closed)


def find_classes(folder: Path, skip: Skip) -> dict[str, list[str]]:
    """The images under each subfolder that has any, by its name, in code-point order."""
    images, closed = find_images(folder)
    for error in closed.values():
        skip(error)
    classes: dict[str, list[str]] = {}
    for path in images:
        name, inside, _ = path[len(os.path.join(folder, "")) :].partition(os.sep)
        if inside:
            classes.setdefault(name, []).append(path)
    if len(classes) < 2:
        raise ValueError(
            f"{os.fspath(folder)} needs a subfolder of images for each of two or more classes, "
            f"and has {len(classes)}"
        )
    return dict(sorted(classes.items()))


def _visible(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")
