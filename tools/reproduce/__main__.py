"""Measure every accuracy figure in the manual, and write it there.

DATA holds the folders caltech101, eth80 and mpeg7, each with a subfolder of images for each class.
An interrupted run goes on where it stopped, unless the code or the data has changed since.
"""

import argparse
from pathlib import Path

from refimpl.cli.arguments import add_workers
from refimpl.cli.workers import Skipped, running

from . import caltech, confidence, dogrsa_readings, eth80, mpeg7, retrieval, torque_readings, vlad
from .cache import ROOT, Cache, sources
from .recognition import Bench
from .report import fill

DATA_SETS = ("caltech101", "eth80", "mpeg7")
# Each table's name, its page, and what makes it.
TABLES = {
    "recognition": ("results.md", caltech.recognition),
    "comparisons": ("results.md", caltech.comparisons),
    "departures": ("results.md", caltech.departures),
    "torque-readings": ("results.md", torque_readings.readings),
    "eth80": ("results.md", eth80.upright),
    "eth80-turned": ("results.md", eth80.turned),
    "vlad-full": ("results.md", vlad.full_protocol),
    "vlad-parts": ("results.md", vlad.parts),
    "vlad-index": ("results.md", vlad.index),
    "retrieval": ("results.md", retrieval.eight_classes),
    "mpeg7": ("results.md", mpeg7.silhouettes),
    "calibration": ("results.md", confidence.calibration),
    "unknown": ("results.md", confidence.unknown),
    "dogrsa-readings": ("spec/dogrsa.md", dogrsa_readings.readings),
}


def write(bench: Bench, names: list[str], docs: Path) -> None:
    """Make these tables, and put each in its page as soon as it is made."""
    for name in names:
        page, make = TABLES[name]
        fill(docs / page, name, make(bench))
        if name == "recognition":
            caltech.plot(bench, docs / "results.png")


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.reproduce", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=[*TABLES], help="some tables")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "reproduce")
    add_workers(parser.add_argument)
    arguments = parser.parse_args()
    folders = [arguments.data / name for name in DATA_SETS]
    if missing := [str(folder) for folder in folders if not folder.is_dir()]:
        parser.error(f"no folder {', '.join(missing)}")
    pictures = sorted(path for folder in folders for path in folder.glob("*/*") if path.is_file())
    cache = Cache(arguments.cache, [*sources(), *pictures])
    with running(arguments, Skipped()) as runner:
        write(Bench(arguments.data, runner, cache), arguments.only, ROOT / "docs")


if __name__ == "__main__":
    main()
