"""The command line's grammar."""

import argparse
import os
from collections.abc import Callable
from importlib import import_module
from typing import Any, NoReturn

from .. import __version__
from ..pipelines.methods import METHODS
from .output import plain


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {plain(message)} (see {self.prog} --help)\n")


def parser() -> Parser:
    """Every command. Its ``run`` imports the module that does the work only when it is called."""
    root = Parser(prog="refimpl", description="Recognise and search images by their outlines.")
    root.add_argument("--version", action="version", version=f"refimpl {__version__}")
    commands = root.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(module: str, name: str, summary: str) -> Callable[..., Any]:
        each = commands.add_parser(name, help=summary, description=summary)
        each.set_defaults(
            run=lambda given: getattr(import_module(module, __package__), name)(given)
        )
        return each.add_argument

    command(".demo", "demo", "draw scenes, then recognise and search them")

    add = command(".commands", "train", "learn the classes of a folder")
    add("folder", metavar="FOLDER", help="holds one subfolder of images for each class")
    add("-o", "--output", metavar="MODEL", required=True, help="file to write")
    _method(add, "mtp-mst")
    add_workers(add)

    add = command(".commands", "predict", "name the class of each image")
    add("model", metavar="MODEL", help="written by train")
    add("images", metavar="IMAGE_OR_FOLDER", nargs="+")
    add("--json", action="store_true", help='a line an image, with "path" and "label"')
    add_workers(add)

    add = command(".commands", "index", "make a folder searchable, or bring its index up to date")
    add("folder", metavar="FOLDER")
    add("-o", "--output", metavar="INDEX", required=True, help="file to write or update")
    _method(add, "the index's own, or dogrsa")
    add_workers(add)

    add = command(".commands", "search", "list the indexed images most like one")
    add("index", metavar="INDEX", help="written by index")
    add("image", metavar="IMAGE")
    add("--top", type=_at_least(1), default=10, metavar="N", help="matches to list (default: 10)")
    add("--json", action="store_true", help='a line a match, with "path" and "distance"')
    add("--picture", metavar="OUT.png", help="also draw the query beside its matches")

    add = command(".evaluate", "evaluate", "measure a method on a folder, as the papers do")
    add("folder", metavar="FOLDER", help="holds one subfolder of images for each class")
    add("--task", choices=["recognize", "retrieve"], default="recognize", help="default: recognize")
    _method(add, "mtp-mst to recognize, dogrsa to retrieve")
    add("--train", type=_at_least(1), nargs="+", metavar="N", help="images a class (default: 15)")
    add("--splits", type=_at_least(1), default=1, metavar="S", help="random splits (default: 1)")
    add("--classes", nargs="+", metavar="NAME", help="use only these subfolders")
    add("--per-class", type=_at_least(2), metavar="N", help="use only each class's first N images")
    add("--json", action="store_true", help='a line a training size, with "accuracy" in percent')
    add("--picture", metavar="OUT.png", help="also draw the confusion matrix")
    add_workers(add)

    add = command(".commands", "describe", "write an image's patches, descriptors and signatures")
    add("image", metavar="IMAGE")
    add("-o", "--output", metavar="OUT.npz", required=True, help="file to write")
    add("--limit", type=_at_least(1), metavar="N", help="keep about N patches (default: all)")
    add("--no-align", dest="align", action="store_false", help="leave descriptors upright")

    add = command(".commands", "show", "draw what each stage sees in an image")
    add("image", metavar="IMAGE")
    add("-o", "--output", metavar="OUT.png", required=True, help="file to write")

    add = command(".conform", "conform", "check a port against the specification")
    add("command", metavar="COMMAND", nargs="+", help="after --, what starts the port")
    add("--only", action="append", metavar="OP[,OP...]", help="check only these operations")
    add("--partial", action="store_true", help="check only those that the port's hello lists")
    add("--profile", choices=["exact", "float"], help="default: exact; float admits float32")
    add("--examples", type=_at_least(0), metavar="N", help="generated cases a check (default: 30)")
    add("--seed", type=_at_least(0), default=0, metavar="S", help="for them (default: 0)")
    add("--large", action="store_true", help="add images of up to 12 megapixels, and longer runs")
    add("--inputs", metavar="FOLDER", help="compare every operation on these images instead")
    add("--replay", metavar="FILE", help="run one saved failure instead")
    add(
        "--failures",
        metavar="FOLDER",
        default="conform-failures",
        help="default: %(default)s",
    )
    add("--known-failures", metavar="FILE", help="IDs of the cases that must fail, one a line")
    add("--timeout", type=_seconds, default=30, metavar="SECONDS", help="a reply (default: 30)")
    add("--json", nargs="?", const="-", metavar="FILE", help="report as JSON, here or in a file")
    add("--junit", metavar="FILE", help="also report as JUnit XML")
    add("--model", metavar="MODEL", help="check the port's answers with this stored model")
    add("--picture", metavar="OUT.png", help="also draw the first failure")

    command(".conform", "serve", "answer conform's requests with the reference")
    return root


def _method(add: Callable[..., Any], default: str) -> None:
    choices = f"{', '.join(METHODS)} (default: {default})"
    add(
        "--method",
        choices=METHODS,
        metavar="M",
        help=choices,
        default=default if default in METHODS else None,
    )
    add("--seed", type=_at_least(0), default=0, metavar="S", help="the same seed, the same result")


def add_workers(add: Callable[..., Any]) -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    add("--jobs", type=_at_least(1), default=cores or 1, metavar="N", help="default: all cores")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers instead")


def _at_least(least: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}, not {text}")
        return int(text)

    return integer


def _seconds(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"must be a number of seconds above 0, not {text}")
    return float(text)
