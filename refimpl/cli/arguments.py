"""The command line's grammar."""

import argparse
import os
import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from .. import __version__
from ..pipelines.methods import METHODS
from .output import plain

Add = Callable[..., Any]
"""A parser's ``add_argument``."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {plain(message)} (see {self.prog} --help)\n")


def parser() -> Parser:
    """Every command. The parsed arguments' ``run`` takes them and gives the exit status."""
    root = Parser(prog="refimpl", description="Recognise and search images by their outlines.")
    root.add_argument("--version", action="version", version=f"refimpl {__version__}")
    commands = root.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, module: str, summary: str) -> Add:
        each = commands.add_parser(name, help=summary, description=summary)
        each.set_defaults(run=partial(_run, module, name))
        return each.add_argument

    command("demo", ".demo", "draw scenes, then recognise and search them")
    _train(command("train", ".recognising", "learn the classes of a folder"))
    _predict(command("predict", ".recognising", "name the class of each image"))
    _index(command("index", ".searching", "make a folder searchable, or update its index"))
    _search(command("search", ".searching", "list the indexed images most like one"))
    _evaluate(command("evaluate", ".evaluate", "measure a method on a folder, as the papers do"))
    _describe(command("describe", ".inspecting", "write an image's features to a file"))
    _show(command("show", ".inspecting", "draw what each stage sees in an image"))
    _conform(command("conform", ".conform", "check a port against the specification"))
    command("serve", ".conform", "answer conform's requests with the reference")
    return root


def _run(module: str, function: str, arguments: argparse.Namespace) -> int | None:
    """Import the module that does a command's work only now, so that the others start sooner."""
    return getattr(import_module(module, __package__), function)(arguments)


def _train(add: Add) -> None:
    add("folder", metavar="FOLDER", help="holds one subfolder of images for each class")
    add("-o", "--output", metavar="MODEL", required=True, help="file to write")
    _add_method(add, "mtp-mst", default="mtp-mst")
    add("--unknown", metavar="LABEL", help="the answer for a picture of none of the classes")
    _add_groups(add)
    add_workers(add)


def _predict(add: Add) -> None:
    add("model", metavar="MODEL", help="written by train")
    add("images", metavar="IMAGE_OR_FOLDER", nargs="+")
    add("--top", type=_at_least(1), metavar="N", help="list N answers: the best, then runners-up")
    add("--json", action="store_true", help='a line an image, with "path", "label", "probability"')
    add_workers(add)


def _index(add: Add) -> None:
    add("folder", metavar="FOLDER")
    add("-o", "--output", metavar="INDEX", required=True, help="file to write or update")
    _add_method(add, "the index's own, or dogrsa")
    add_workers(add)


def _search(add: Add) -> None:
    add("index", metavar="INDEX", help="written by index")
    add("image", metavar="IMAGE")
    add("--top", type=_at_least(1), default=10, metavar="N", help="matches to list (default: 10)")
    add("--json", action="store_true", help='a line a match, with "path" and "distance"')
    add("--picture", metavar="OUT.png", help="also draw the query beside its matches")


def _evaluate(add: Add) -> None:
    add("folder", metavar="FOLDER", help="holds one subfolder of images for each class")
    add("--task", choices=["recognize", "retrieve"], help="default: recognize")
    _add_method(add, "mtp-mst to recognize, dogrsa to retrieve")
    add("--train", type=_at_least(1), nargs="+", metavar="N", help="images a class (default: 15)")
    add("--splits", type=_at_least(1), default=1, metavar="S", help="random splits (default: 1)")
    add("--bullseye", action="store_true", help="retrieve, and give the bull's-eye score instead")
    _add_groups(add)
    add("--classes", nargs="+", metavar="NAME", help="use only these subfolders")
    add("--per-class", type=_at_least(2), metavar="N", help="use only each class's first N images")
    add("--json", action="store_true", help='a line a training size, with "accuracy" in percent')
    add("--picture", metavar="OUT.png", help="also draw the confusion matrix")
    add_workers(add)


def _describe(add: Add) -> None:
    add("image", metavar="IMAGE")
    add("-o", "--output", metavar="OUT.npz", required=True, help="file to write")
    add("--limit", type=_at_least(1), metavar="N", help="keep about N patches (default: all)")
    add("--no-align", dest="align", action="store_false", help="leave descriptors upright")


def _show(add: Add) -> None:
    add("image", metavar="IMAGE")
    add("-o", "--output", metavar="OUT.png", required=True, help="file to write")


def _conform(add: Add) -> None:
    add("command", metavar="COMMAND", nargs="+", help="after --, what starts the port")
    add("--only", action="append", metavar="OP[,OP...]", help="check only these operations")
    add("--partial", action="store_true", help="check only those that the port's hello lists")
    add("--profile", choices=["exact", "float"], help="default: exact; float admits float32")
    add("--examples", type=_at_least(0), metavar="N", help="generated cases a check (default: 30)")
    add("--seed", type=_at_least(0), default=0, metavar="S", help="for drawn and generated cases")
    add("--large", action="store_true", help="add images of up to 12 megapixels, and longer runs")
    add("--inputs", metavar="FOLDER", help="compare every operation on these images instead")
    add("--model", metavar="MODEL", help="check a port of this stored model or index instead")
    add("--replay", metavar="FILE", help="run one saved failure instead")
    add("--failures", metavar="FOLDER", default="conform-failures", help="default: %(default)s")
    add("--known-failures", metavar="FILE", help="IDs of the cases that must fail, one a line")
    add("--timeout", type=_seconds, default=30, metavar="SECONDS", help="a reply (default: 30)")
    add("--json", nargs="?", const="-", metavar="FILE", help="report as JSON, here or in a file")
    add("--junit", metavar="FILE", help="also report as JUnit XML")
    add("--picture", metavar="OUT.png", help="draw the first failure: expected, actual, difference")


def _add_method(add: Add, default_text: str, *, default: str | None = None) -> None:
    choices = f"{', '.join(METHODS)} (default: {default_text})"
    add("--method", choices=METHODS, default=default, metavar="M", help=choices)
    add("--any-angle", action="store_true", help="for pictures that may be turned or mirrored")
    add("--seed", type=_at_least(0), default=0, metavar="S", help="the same seed, the same result")


def _add_groups(add: Add) -> None:
    meaning = "a regular expression: images whose names give the same match show the same object"
    add("--groups", type=_pattern, metavar="PATTERN", help=meaning)


def add_workers(add: Add) -> None:
    """The options that `workers.running` reads."""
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


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"is not a regular expression: {error}") from None
