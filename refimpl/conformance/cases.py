"""Cases: the golden vectors, the large ones, and those made from a user's pictures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..coding.nearest import nearest
from ..image import Array, draw
from ..image.edges import edges
from ..torque.forces import forces
from ..torque.patches import Patches
from . import Values, wire
from .operations import OPERATIONS, operation_named
from .scenes import Photograph

GOLDEN = Path(__file__).with_name("golden")


@dataclass(frozen=True, repr=False)
class Case:
    """One call of an operation. Its `id` is stable, and `catches` says what it is for."""

    id: str
    op: str
    clauses: tuple[str, ...]
    catches: str
    args: Values
    expected: Values

    def __repr__(self) -> str:
        return self.id

    @classmethod
    def of(cls, id: str, op: str, args: Values, catches: str = "", clauses: str = "") -> "Case":
        """Ask the reference for the results."""
        operation = operation_named(op)
        expected = operation.call(operation.reference, args)
        return cls(
            id, op, tuple((clauses or operation.clauses).split(", ")), catches, args, expected
        )


def golden_cases(op: str) -> list[Case]:
    """The golden vectors of one operation."""
    stored = wire.loads((GOLDEN / f"{operation_named(op).name}.json").read_bytes())
    return [Case(op=op, **case | {"clauses": tuple(case["clauses"])}) for case in stored["cases"]]


def picture_cases(name: str, picture: Array, ops: list[str]) -> Iterator[Case]:
    """Each operation on what the reference makes of one picture."""
    scene = Photograph(picture)
    return (Case.of(f"{op}/{name}", op, OPERATIONS[op].arguments(scene)) for op in ops)


def large_cases(op: str) -> Iterator[Case]:
    """What small cases hide: the seams of tiles, sums past 2^24 and 2^31, and 2048 words."""
    operation = operation_named(op)
    for name, catches, arguments in _LARGE.get(op, list)():
        yield Case.of(f"{op}/large-{name}", op, operation.complete(**arguments), catches)


_Large = list[tuple[str, str, Values]]
_SEAM = "a seam between tiles, or a launch grid that stops at 1024"


def _rings(rows: int, cols: int) -> Array:
    """Brightness that falls outwards in teeth, so that nearly every force turns the same way."""
    row, col = np.indices((rows, cols))
    radius = np.sqrt((row - rows // 2) ** 2 + (col - cols // 2 + 3) ** 2).astype(int)
    return (255 - 16 * (radius % 16)).astype(np.uint8)


def _strips() -> list[tuple[str, Array]]:
    shapes = {"wide": (37, 1100), "tall": (1061, 41)}
    return [(name, draw.noise(shape, 1, 255).astype(np.uint8)) for name, shape in shapes.items()]


def _on_strips(**fixed: object) -> _Large:
    return [(name, _SEAM, {"image": image, **fixed}) for name, image in _strips()]


def _torque_sums() -> _Large:
    force = forces(*edges(_rings(1031, 1100), c=0.05))
    return [
        (name, catches, {"force": force, "height": height, "width": width, "diagonal": diagonal})
        for name, catches, height, width, diagonal in (
            ("small-window", f"float32 tables; {_SEAM}", 5, 7, False),
            ("huge-window", "sums held in 32 bits", 801, 1025, False),
            ("huge-diagonal", "sums held in 32 bits", 1301, 903, True),
        )
    ]


def _descriptors() -> _Large:
    row, col, height, width = np.array([(500, 547, 801, 1025), (1027, 1090, 5, 7)]).T
    patches = Patches(row, col, height, width, np.array([False, True]), np.zeros(2))
    return [("patches", "sums held in 32 bits", {"image": _rings(1031, 1100), "patches": patches})]


def _codebook(**fixed: object) -> _Large:
    points, centres = (draw.noise((count, 363), count, 128) / 64 - 1 for count in (300, 2048))
    return [
        ("codebook", "a block of words left out", {"points": points, "centres": centres, **fixed})
    ]


def _spm() -> _Large:
    [(_, _, given)] = _codebook(count=5)
    words = nearest(**given)
    row, col = (draw.noise((len(words),), side, side - 1) for side in (1031, 1100))
    codes = {"words": words, "weights": draw.noise(words.shape, 2, 64) / 64, "row": row, "col": col}
    return [("codebook", "indices held in 16 bits", {**codes, "shape": [1031, 1100], "size": 2048})]


_LARGE: dict[str, Callable[[], _Large]] = {
    "shrink": lambda: [("photo", "totals past 2^24", {"image": _rings(1031, 1100), "longest": 3})],
    "gradient": _on_strips,
    "torque_sums": _torque_sums,
    "extrema": lambda: [
        (name, _SEAM, {"torque": np.array([image, image[::-1]]) / 128 - 1})
        for name, image in _strips()
    ],
    "nearest": lambda: _codebook(count=5),
    "spm": _spm,
    "edges": lambda: _on_strips(thin=True),
    "mtp": lambda: _on_strips(scales=[9, 14]),
    "mst": _descriptors,
    "llc": _codebook,
    "dogrsa": lambda: [("photo", "Σcol past 2^31", {"image": _rings(1031, 2300), "c": 0.05})],
}
