"""Cases, and the golden vectors: the cases that are stored."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from . import Values, wire
from .operations import operation_named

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
    compare: Values = field(default_factory=dict)
    """For a golden vector, its tolerances and whether order matters (docs/spec/operations.md)."""
    seconds: float = 0
    """The reference's time, if it was just run."""

    def __repr__(self) -> str:
        return self.id

    @classmethod
    def of(cls, id: str, op: str, args: Values, catches: str = "", clauses: str = "") -> "Case":
        """Ask the reference for the results."""
        operation, start = operation_named(op), time.perf_counter()
        expected = operation.call(operation.reference, args)
        cited = tuple((clauses or operation.clauses).split(", "))
        return cls(id, op, cited, catches, args, expected, seconds=time.perf_counter() - start)


def golden_cases(op: str) -> list[Case]:
    """The golden vectors of one operation."""
    stored = wire.loads((GOLDEN / f"{operation_named(op).name}.json").read_bytes())
    return [Case(op=op, **case | {"clauses": tuple(case["clauses"])}) for case in stored["cases"]]
