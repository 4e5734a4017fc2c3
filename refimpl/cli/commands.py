"""The commands that train, predict, index, search and look at one image."""

import os
from argparse import Namespace

import numpy as np

from ..files.folders import find_classes, find_images
from ..files.images import read_image
from ..files.writing import check_writable, replacing
from ..image.grey import shrink
from ..pipelines.index import Index
from ..pipelines.recognizer import Recognizer
from ..pipelines.runner import NoContours
from ..signatures.dogrsa import dogrsa
from ..signatures.joint import dogrsa_joint
from ..torque.descriptor import mst
from ..torque.detector import mtp
from .output import emit, say
from .workers import Skipped, running


def train(arguments: Namespace) -> int:
    skipped = Skipped()
    classes = find_classes(arguments.folder, skipped)
    paths = [path for images in classes.values() for path in images]
    labels = [name for name, images in classes.items() for _ in images]
    check_writable(arguments.output, inputs=paths)
    with running(arguments, skipped) as runner:
        model = Recognizer(arguments.method, seed=arguments.seed).fit(paths, labels, runner=runner)
    model.save(arguments.output)
    say(f"wrote {arguments.output}: {arguments.method}, {len(classes)} classes")
    return skipped.status


def predict(arguments: Namespace) -> int:
    model, skipped = Recognizer.load(arguments.model), Skipped()
    paths = []
    for given in arguments.images:
        images, closed = find_images(given) if os.path.isdir(given) else ([given], {})
        paths += images
        for error in closed.values():
            skipped(error)
    with running(arguments, skipped) as runner:
        for path, result in zip(paths, model.stream(paths, runner=runner), strict=True):
            if isinstance(result, ValueError):
                skipped(result)
                if isinstance(result, NoContours):
                    emit(arguments.json, {"path": path, "label": None}, path, "null")
            else:
                label = model.classes_[result.argmax()].item()
                emit(arguments.json, {"path": path, "label": label}, path, label)
    return skipped.status


def index(arguments: Namespace) -> int:
    check_writable(arguments.output)
    if os.path.isfile(arguments.output) and os.path.getsize(arguments.output):
        collection = Index.load(arguments.output)
    else:
        collection = Index(arguments.method or "dogrsa", seed=arguments.seed)
    if arguments.method not in (None, collection.method.name):
        raise ValueError(
            f"{arguments.output} was made with {collection.method.name}: "
            f"write the {arguments.method} index to another file"
        )
    skipped = Skipped()
    with running(arguments, skipped) as runner:
        read, removed, unchanged = collection.update(arguments.folder, runner=runner)
    collection.save(arguments.output)
    say(f"wrote {arguments.output}: {read} read, {removed} removed, {unchanged} unchanged")
    return skipped.status


def search(arguments: Namespace) -> None:
    matches = Index.load(arguments.index).search(arguments.image, arguments.top)
    if arguments.picture:
        from . import pictures

        shown = [arguments.image, *(str(match.key) for match in matches)]
        pictures.check(arguments.picture, inputs=[arguments.index, *shown])
        pictures.save(pictures.matches(arguments.image, matches), arguments.picture)
    for key, distance in matches:
        emit(arguments.json, {"path": key, "distance": distance}, f"{distance:.6f}", key)


def describe(arguments: Namespace) -> None:
    check_writable(arguments.output, inputs=[arguments.image])
    image = shrink(read_image(arguments.image))
    patches = mtp(image, limit=arguments.limit)
    with replacing(arguments.output) as file:
        np.savez(
            file,
            image=image,
            **patches.columns(),
            mst=mst(image, patches, align=arguments.align),
            dogrsa=dogrsa(image),
            dogrsa_joint=dogrsa_joint(image),
        )
    say(f"wrote {arguments.output}: {len(patches)} patches of a {image.shape} image")


def show(arguments: Namespace) -> None:
    from . import pictures

    pictures.check(arguments.output, inputs=[arguments.image])
    pictures.save(pictures.stages(shrink(read_image(arguments.image))), arguments.output)
