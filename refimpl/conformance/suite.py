"""Which checks make up a run."""

from collections.abc import Iterator
from pathlib import Path

from .cases import golden_cases
from .drawn import drawn_checks, sized_checks
from .operations import OPERATIONS
from .runner import Check, check_of
from .samples import sample_checks
from .steps import WHOLE

EXAMPLES = 30

GROUPS: dict[str, str] = {name: operation.group for name, operation in OPERATIONS.items()}
GROUPS |= dict.fromkeys(WHOLE, "optional")


def default_checks(
    ops: list[str], scratch: Path, *, examples: int = EXAMPLES, seed: int = 0, large: bool = False
) -> Iterator[Check]:
    """All that needs only NumPy, the smallest first. With no `examples`, nothing is drawn.

    Small models and indexes are trained, when they are needed, in the folder `scratch`.
    """
    plain = [op for op in ops if op in OPERATIONS]
    yield from (check_of(case) for op in plain for case in golden_cases(op))
    if examples:
        yield from (check for op in plain for check in drawn_checks(op, examples, seed))
        yield from (check for check in sample_checks(scratch, seed) if check.op in ops)
    if large:
        yield from (check for op in plain for check in sized_checks(op, seed, large=True))
