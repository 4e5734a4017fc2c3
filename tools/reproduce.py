"""Reproduce both papers' tables on Caltech-101: ``python tools/reproduce.py FOLDER``.

Each finished run is kept under ``build/``, so an interrupted reproduction goes on where it stopped.
The tables and the plot in ``docs/results.md`` are then rewritten from the runs that exist.
"""

import argparse
import hashlib
import json
import re
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from refimpl import METHODS, evaluate_retrieval
from refimpl.cli.arguments import add_workers
from refimpl.cli.workers import Skipped, running
from refimpl.files.folders import find_classes
from refimpl.files.writing import replacing
from refimpl.pipelines.evaluation import Split

ROOT = Path(__file__).parents[1]
SIZES = (5, 10, 15, 20, 25, 30)
PUBLISHED = {
    "mtp-mst": (48.17, 57.65, 62.33, 65.32, 67.39, 68.97),
    "mtp-mst+sift": (53.60, 64.01, 69.15, 72.40, 74.52, 76.22),
    "sift-llc": (51.15, 59.77, 65.43, 67.74, 70.16, 73.44),
    "dense-mst": (37.67, 47.62, 52.75, 56.59, 58.82, 60.61),
    "shape-context": (40.48, 49.43, 54.56, 57.59, 59.92, 61.54),
    "kas": (24.47, 31.80, 35.86, 38.64, 40.64, 41.99),
}
RETRIEVED = {"sift-bow": 38.25, "sift-fuzzy": 47.98, "sift-spm": 59.19, "dogrsa": 66.5}
EIGHT = [
    "Motorbikes",
    "airplanes",
    "bonsai",
    "chair",
    "elephant",
    "gramophone",
    "laptop",
    "sunflower",
]
# Rows that are some of another method's channels, and so are scored from the same pass.
PARTS = {
    "mtp-mst+sift": {"mtp-mst": slice(2), "sift-llc": slice(2, 3)},
    "mst-sift-vlad": {"its SIFT alone": slice(2, 3), "its MST alone": slice(2)},
}


def changed(part, **fields):
    method = METHODS["mtp-mst"]
    channels = (replace(c, **{part: replace(getattr(c, part), **fields)}) for c in method.channels)
    return replace(method, channels=tuple(channels))


DEPARTURES = {
    "none: `mtp-mst` as it ships": METHODS["mtp-mst"],
    "alignment is off; with it on": changed("features", align=True),
    "the LLC regulariser is 0.03; at 0.0001": changed("coder", regulariser=1e-4),
    "at most 15,000 patches; with no limit": changed("features", limit=None),
}


def recognise(method, seed, classes, runner):
    """Each class's accuracy at each size, for the method and for any rows that are parts of it."""
    split = Split(classes, method, SIZES, 50, seed, runner)
    ends = np.cumsum([0, *(replace(method, channels=(c,)).length for c in method.channels)])
    rows = {method.name: slice(len(ends) - 1), **PARTS.get(method.name, {})}
    columns = {row: slice(ends[part.start or 0], ends[part.stop]) for row, part in rows.items()}
    return {r: [split.score(n, c).by_class.tolist() for n in SIZES] for r, c in columns.items()}


def depart(method, classes, runner):
    tuning = dict(list(classes.items())[::2])
    return Split(tuning, method, [5], 10, 0, runner).score(5).accuracy


def retrieve(method, splits, classes, runner):
    eight = {name: classes[name][:53] for name in EIGHT}
    return [each[:3] for each in evaluate_retrieval(eight, method, splits=splits, runner=runner)]


def runs():
    """Each run's kind, its label, and the call that makes it; the most wanted come first."""
    recognised = ["mtp-mst+sift", "mst-sift-vlad", "shape-context", "kas", "dogrsa-joint", "dogrsa"]
    for name in recognised:
        yield "recognition", name, partial(recognise, METHODS[name], 0)
    for name in (*RETRIEVED, "dogrsa-joint", "mst-sift-vlad"):
        splits = 2 if name == "mst-sift-vlad" else 5 if METHODS[name].learns else 20
        yield "retrieval", name, partial(retrieve, METHODS[name], splits)
    yield "recognition", "dense-mst", partial(recognise, METHODS["dense-mst"], 0)
    for label, method in DEPARTURES.items():
        yield "departures", label, partial(depart, method)
    for seed in (1, 2):
        yield "recognition", "mtp-mst", partial(recognise, METHODS["mtp-mst"], seed)


def record_of(run, cache):
    """A run's file is named after all its parameters, so that a changed method runs again."""
    method, *rest = run.args
    key = json.dumps([run.func.__name__, method.to_json(), rest])
    return cache / f"{method.name}-{hashlib.sha256(key.encode()).hexdigest()[:10]}.json"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def recognition_table(accuracy):
    rows = []
    for name, splits in accuracy.items():
        means = np.mean(splits, axis=(0, 2))
        cells = [f"{mean:.1f}" for mean in means]
        for i, published in enumerate(PUBLISHED.get(name, ())):
            cells[i] += f" *({published:.2f})*"
        untouched = np.mean(splits, axis=0)[[2, 5], 1::2].mean(axis=1)
        label = f"`{name}`" if name in METHODS else f"— {name}"
        rows.append([label, len(splits), *cells, "{:.1f} / {:.1f}".format(*untouched)])
    return table(["method", "splits", *SIZES, "untouched classes, 15 / 30"], rows)


def retrieval_table(results):
    header = [
        "method",
        "halves",
        "first match",
        "paper",
        "precision at 10",
        "mean average precision",
    ]
    rows = []
    for name, splits in results:
        first, ten, average = (f"{mean:.1f}" for mean in np.mean(splits, axis=0))
        rows.append([f"`{name}`", len(splits), first, RETRIEVED.get(name, ""), ten, average])
    return table(header, rows)


def plot(accuracy, path):
    figure = Figure((8, 5.5), layout="constrained")
    axes = figure.subplots()
    for name in (name for name in accuracy if name in (*PUBLISHED, "mst-sift-vlad")):
        [line] = axes.plot(SIZES, np.mean(accuracy[name], axis=(0, 2)), "o-", label=name)
        if name in PUBLISHED:
            axes.plot(SIZES, PUBLISHED[name], ":", color=line.get_color())
    axes.set(xlabel="training images a class", ylabel="mean per-class accuracy (%)")
    axes.set_title("Caltech-101: ours (solid) and as published (dotted)")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    figure.savefig(path, dpi=100)


def report(cache, page):
    done = {"recognition": [], "retrieval": [], "departures": []}
    for kind, label, run in runs():
        if (record := record_of(run, cache)).exists():
            done[kind].append((label, json.loads(record.read_text())))
    rows = [*PUBLISHED, "mst-sift-vlad", *PARTS["mst-sift-vlad"], "dogrsa-joint", "dogrsa"]
    accuracy = {row: [r[row] for _, r in done["recognition"] if row in r] for row in rows}
    accuracy = {row: splits for row, splits in accuracy.items() if splits}
    departures = [[label, f"{score:.1f}"] for label, score in done["departures"]]
    text = page.read_text()
    for kind, body in (
        ("recognition", recognition_table(accuracy)),
        ("retrieval", retrieval_table(done["retrieval"])),
        ("departures", table(["departure, and undoing it", "accuracy"], departures)),
    ):
        text = re.sub(f"(?s)(<!-- {kind} -->\n).*?(<!-- end -->)", rf"\g<1>{body}\n\2", text)
    page.write_text(text)
    plot(accuracy, page.with_suffix(".png"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="Caltech-101; without it, only write the report")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "reproduce")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / "results.md")
    add_workers(parser.add_argument)
    arguments = parser.parse_args()
    if arguments.folder:
        arguments.cache.mkdir(parents=True, exist_ok=True)
        classes = find_classes(arguments.folder, Skipped())
        with running(arguments, Skipped()) as runner:
            for kind, label, run in runs():
                if not (record := record_of(run, arguments.cache)).exists():
                    start, result = time.perf_counter(), run(classes, runner)
                    with replacing(record) as file:
                        file.write(json.dumps(result).encode())
                    print(f"{kind}, {label}: {time.perf_counter() - start:.0f} s", flush=True)
    report(arguments.cache, arguments.page)


if __name__ == "__main__":
    main()
