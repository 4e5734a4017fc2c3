"""The commands that index and search a collection."""

import os
from argparse import Namespace

from ..files.writing import check_outputs
from ..pipelines.index import Index
from .output import emit, say
from .workers import Skipped, running


def index(arguments: Namespace) -> int:
    collection, skipped = _index_to_update(arguments), Skipped()
    with running(arguments, skipped) as runner:
        read, removed, unchanged = collection.update(arguments.folder, runner=runner)
    collection.save(arguments.output)
    say(f"wrote {arguments.output}: {read} read, {removed} removed, {unchanged} unchanged")
    return skipped.status


def search(arguments: Namespace) -> None:
    if arguments.picture:
        from . import pictures

        pictures.check(arguments.picture)
        if os.path.exists(arguments.picture):  # Only the index can say if it is an indexed image.
            check_outputs([arguments.picture], map(str, Index.load(arguments.index)))
    matches = Index.search_file(arguments.index, arguments.image, arguments.top)
    if arguments.picture:
        pictures.save(pictures.matches(arguments.image, matches), arguments.picture)
    for key, distance in matches:
        emit(arguments.json, {"path": key, "distance": distance}, f"{distance:.6f}", key)


def _index_to_update(arguments: Namespace) -> Index:
    """The index at the output's path, if the options agree with it, or else an empty one."""
    path, method = arguments.output, arguments.method
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return Index(method or "dogrsa", seed=arguments.seed, any_angle=arguments.any_angle)
    collection = Index.load(path)
    if method not in (None, collection.method.name):
        made_with = collection.method.name
        raise ValueError(f"{path} was made with {made_with}: write this index to another file")
    if arguments.any_angle and not collection.any_angle:
        raise ValueError(f"{path} was made without --any-angle: write this index to another file")
    return collection
