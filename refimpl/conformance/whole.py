"""Checks of a whole model or index: requests to `predict` and `search`."""

import os
import time

import numpy as np

from ..image import Array, clutter
from ..pipelines.index import Index
from . import Profile, Values, models, steps
from .compare import Mismatch
from .port import Port
from .runner import Check, Failure, Timing
from .scenes import Seeded

CLAUSES = {"predict": "MODEL-1 to MODEL-6", "search": "MODEL-1 to MODEL-5, MODEL-7"}
TOP = 10


def model_check(path: str, name: str, picture: Array) -> Check:
    """The check of the model or index at `path` on one picture."""
    given: Values = {"path": os.path.abspath(path), "picture": picture}
    if isinstance(steps.load(path), Index):
        return whole_check(f"search/{name}", "search", given | {"top": TOP})
    return whole_check(f"predict/{name}", "predict", given)


def whole_check(id: str, op: str, given: Values) -> Check:
    """The check of one request to `predict` or `search`."""

    def run(port: Port, profile: Profile) -> Timing:
        attempt_whole(op, given, port)
        start = time.perf_counter()
        steps.WHOLE[op](**given)
        return Timing(port.time, time.perf_counter() - start)

    return Check(id, op, CLAUSES[op], "", run)


def pictures(longest: int, seed: int) -> dict[str, Array]:
    """Pictures that take each way into a method that shrinks to `longest`."""
    rng, scene = np.random.default_rng(seed), Seeded(f"pictures {seed}", style="clutter")
    star = clutter.scene("star", rng, (47, 59))
    shape = longest + longest // 2, 2 * longest + 1
    return {
        "small": star,
        "colour": np.dstack([scene.image(*shape) for _ in range(3)]),
        "framed": np.pad(
            clutter.scene("arrow", rng, (53, 41)), [(9, 70), (31, 5)], constant_values=250
        ),
        "sliver": star[22:24],
        "blank": np.full((31, 37), 140, np.uint8),
    }


def attempt_whole(op: str, given: Values, port: Port, temporary_file: bool = False) -> None:
    try:
        models.judge(given, port(op, given))
    except Mismatch as mismatch:
        raise Failure(given, mismatch, temporary_file=temporary_file) from None
