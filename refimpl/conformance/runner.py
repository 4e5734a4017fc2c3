"""Running checks against a port, whatever it does, and recording how each one went."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from ..files.writing import replacing
from ..torque.patches import Patches
from . import SPEC, Profile, Values, wire
from .cases import Case
from .compare import Mismatch
from .operations import OPERATIONS
from .port import Fault, Port, Unsupported

PATIENCE = 3  # Faults in a row that end an operation's checks; three times as many end the run.

Status = Literal["passed", "failed", "unsupported", "known", "not run"]


class Failure(Exception):
    """A check's arguments, and the mismatch that they caused."""

    def __init__(self, given: Values, mismatch: Mismatch) -> None:
        self.given, self.mismatch = given, mismatch


class Check(NamedTuple):
    """Something to try on a port. `run` raises `Failure`, or `Unsupported`, unless it passes."""

    id: str
    op: str
    clauses: str
    catches: str
    run: Callable[[Port, Profile], None]
    property: bool = False
    """A failure holds a property's example, and not the operation's arguments."""


@dataclass
class Outcome:
    id: str
    op: str
    clauses: str
    status: Status
    detail: str = ""
    saved: str = ""


def check_of(case: Case) -> Check:
    """The check that a port gives a case's results."""

    def run(port: Port, profile: Profile) -> None:
        try:
            actual = port(case.op, case.args)
            OPERATIONS[case.op].judge(case.args, case.expected, actual, profile)
        except Mismatch as mismatch:
            raise Failure(case.args, mismatch) from None

    return Check(case.id, case.op, ", ".join(case.clauses), case.catches, run)


def run_checks(
    port: Port,
    checks: Iterable[Check],
    profile: Profile,
    *,
    known: Collection[str] = (),
    failures: Path | None = None,
) -> Iterator[Outcome]:
    """Run each check. Those in `known` must fail; others that do are saved in `failures`."""
    faults: list[str] = []  # The operation of each fault since the port last gave a reply.
    for check in checks:
        outcome = Outcome(check.id, check.op, check.clauses, "passed")
        try:
            if check.op not in port.operations:
                raise Unsupported("not listed in hello")
            if len(faults) >= 3 * PATIENCE or faults.count(check.op) >= PATIENCE:
                outcome.status, outcome.detail = "not run", "after too many faults in a row"
            else:
                check.run(port, profile)
                faults.clear()
        except Unsupported as reason:
            outcome.status, outcome.detail = "unsupported", str(reason)
        except Failure as failure:
            fault = isinstance(failure.mismatch, Fault) and check.id not in known
            faults = [*faults, check.op] if fault else []
            outcome.status = "known" if check.id in known else "failed"
            outcome.detail = f"{failure.mismatch}\n{_summary(failure.given)}"
            outcome.detail += f"\nthis case catches {check.catches}" if check.catches else ""
            if failures and outcome.status == "failed":
                outcome.saved = _save(failures, check, profile, failure.given)
        if outcome.status == "passed" and check.id in known:
            outcome.status, outcome.detail = "failed", "passes now: take it off the known failures"
        yield outcome


def _summary(given: Values) -> str:
    def brief(value: object) -> object:
        if isinstance(value, np.ndarray):
            return value.tolist() if 0 < value.size <= 40 else f"an array of shape {value.shape}"
        return f"{len(value)} of them" if isinstance(value, Patches) else value

    return "given " + ", ".join(f"{name} = {brief(value)}" for name, value in given.items())


def _save(folder: Path, check: Check, profile: Profile, given: Values) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (re.sub(r"[^\w-]", ".", check.id)[:200] + ".json")
    record: Values = {"spec": SPEC, "id": check.id, "op": check.op, "profile": profile}
    record |= {"property": check.property, "args": given}
    with replacing(path) as file:
        file.write(wire.dumps(record).encode() + b"\n")
    return str(path)
