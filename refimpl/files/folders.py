"""Finding the images, and the classes, in a folder as people keep it."""

import os
import re
from collections import deque
from collections.abc import Callable, Hashable
from itertools import product
from typing import NamedTuple

from . import Path
from .images import RAW_SUFFIXES, UnreadableImage

# Formats that Pillow may lack are listed too, so that they are reported rather than passed over.
SUFFIXES = tuple(
    f".{suffix}"
    for suffix in (
        *("jpg", "jpeg", "jpe", "jfif", "jp2", "jxl", "mpo", "png", "apng", "gif", "bmp", "tga"),
        *("tif", "tiff", "webp", "pbm", "pgm", "ppm", "pnm", "avif", "heic", "heif"),
    )
)
SUFFIXES += RAW_SUFFIXES

# Words that name the parts of a data set, where a folder of classes was expected.
TRAINING = {"train", "training"}
HELD_OUT = {"val", "valid", "validation", "test", "testing", "dev", "eval"}

Skip = Callable[[UnreadableImage], None]


class Listing(NamedTuple):
    """What a search of a folder found."""

    images: list[str]
    """Paths that start with the folder as it was given, in code-point order."""
    closed: dict[str, UnreadableImage]
    """Subfolders that could not be listed, and links that lead nowhere."""


def find_images(folder: Path) -> Listing:
    """Every visible image file under `folder`, once each, following links."""
    listing = _search(_entries(folder), seen={identity(folder)})
    if not listing.images:
        raise _no_images(folder)
    return listing


def find_classes(folder: Path, skip: Skip) -> dict[str, list[str]]:
    """The images under each subfolder that has any, by its name, in code-point order.

    A file counts once in each class that holds it or a link to it.
    """
    classes, any_images = {}, False
    for entry in _entries(folder):
        images, closed = _search([entry], seen={identity(folder)})
        for error in closed.values():
            skip(error)
        any_images |= bool(images)
        if images and images != [entry.path]:
            classes[entry.name] = images
    if not any_images:
        raise _no_images(folder)
    if len(classes) < 2:
        raise ValueError(
            f"{os.fspath(folder)} needs a subfolder of images for each of two or more classes, "
            f"and has {len(classes)}"
        )
    _refuse_parts_of_a_data_set(folder, classes)
    return classes


def holds_image(folder: Path, path: Path) -> bool:
    """Whether the file `path` is one of the images under `folder`, by any of its names."""
    names = os.fspath(path), os.path.realpath(path)
    if not any(name.lower().endswith(SUFFIXES) for name in names):
        return False
    wanted, seen = identity(path), {identity(folder)}
    _search(_entries(folder), seen)
    return wanted in seen


def identity(path: Path) -> Hashable:
    """A value that all names of one file or folder share, and no other does."""
    status = os.stat(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _search(entries: list[os.DirEntry[str]], seen: set[Hashable]) -> Listing:
    """The images at and under these entries. Each one, and each folder, is added to `seen`."""
    found, closed = [], {}
    pending: deque[os.DirEntry[str]] = deque()

    def visit_later(entries: list[os.DirEntry[str]]) -> None:
        # Links wait until last, so that a file is known by its own name if it has one here.
        pending.extend(entry for entry in entries if entry.is_symlink())
        pending.extendleft(entry for entry in reversed(entries) if not entry.is_symlink())

    visit_later(entries)
    while pending:
        entry = pending.popleft()
        named_as_image = entry.name.lower().endswith(SUFFIXES)
        try:
            if not (named_as_image or entry.is_symlink() or entry.is_dir()):
                continue
            if (this := identity(entry)) in seen:
                continue
            if entry.is_dir():
                seen.add(this)
                visit_later(_entries(entry))
            elif named_as_image and entry.is_file():
                seen.add(this)
                found.append(entry.path)
        except OSError as error:
            closed[entry.path] = UnreadableImage(f"{entry.path}: {error.strerror}")
    return Listing(sorted(found), closed)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(os.fspath(folder)) as entries:
        return sorted((each for each in entries if _visible(each.name)), key=lambda each: each.name)


def _visible(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def _no_images(folder: Path) -> ValueError:
    return ValueError(f"{os.fspath(folder)} holds no images (.jpg, .png, .tif and the like)")


def _refuse_parts_of_a_data_set(folder: Path, classes: dict[str, list[str]]) -> None:
    """Refuse ``train/`` beside ``val/``, but not a class of trains beside other things."""

    def called(words: set[str]) -> list[str]:
        return [name for name in classes if words & set(re.findall("[a-z]+", name.lower()))]

    def subfolders(name: str) -> set[str]:
        paths = (os.path.relpath(path, os.path.join(folder, name)) for path in classes[name])
        return {path.partition(os.sep)[0] for path in paths if os.sep in path}

    only_parts = len(called(TRAINING | HELD_OUT)) == len(classes)
    for training, held_out in product(called(TRAINING), called(HELD_OUT)):
        inner = subfolders(training)
        if len(inner) > 1 and (only_parts or inner & subfolders(held_out)):
            raise ValueError(
                f"'{training}' and '{held_out}' are parts of a data set, not classes: "
                f"give {os.path.join(folder, training)}"
            )
