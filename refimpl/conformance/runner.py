"""Running checks against a port, whatever it does, and recording how each one went."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ..torque.patches import Patches
from . import Profile, Values, wire
from .cases import Case
from .compare import Mismatch
from .operations import OPERATIONS
from .port import Fault, Port, Time, Unsupported

PATIENCE = 3  # Faults in a row that end an operation's checks; three times as many end the run.
SHRINKING = 5  # Seconds spent on making one failure smaller.

Status = Literal["passed", "failed", "unsupported", "known", "not run"]


class Unshrunk(NamedTuple):
    """A failure before it was made smaller, where the pattern of its differences shows best."""

    sizes: str
    mismatch: Mismatch


@dataclass
class Failure(Exception):
    """A check's arguments, and the mismatch that they caused."""

    given: Values
    mismatch: Mismatch
    earlier: Sequence[Values] = ()
    """The requests that led up to it, where they may matter."""
    unshrunk: Unshrunk | None = None
    temporary_file: bool = False
    """The file at ``given["path"]`` will not outlast the run."""


class Timing(NamedTuple):
    port: Time
    reference: float


class Check(NamedTuple):
    """Something to try on a port. `run` raises `Failure`, or `Unsupported`, unless it passes."""

    id: str
    op: str
    clauses: str
    catches: str
    run: Callable[[Port, Profile], Timing | None]
    """Returns the times, if they are worth reporting."""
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
    timing: Timing | None = None
    mismatch: Mismatch | None = field(default=None, repr=False)


def attempt(case: Case, port: Port, profile: Profile, earlier: Sequence[Values] = ()) -> Timing:
    """Raise `Failure` unless the port gives this case's results."""
    try:
        actual = port(case.op, case.args)
        OPERATIONS[case.op].judge(case.args, case.expected, actual, profile, port.slack)
    except Mismatch as mismatch:
        raise Failure(case.args, mismatch, earlier) from None
    return Timing(port.time, case.seconds)


def check_of(case: Case, earlier: Sequence[Values] = ()) -> Check:
    """The check that a port gives a case's results, after any `earlier` requests."""

    def run(port: Port, profile: Profile) -> None:
        for given in earlier:
            attempt(Case.of(case.id, case.op, given), port, profile)
        attempt(case, port, profile, earlier)

    return Check(case.id, case.op, ", ".join(case.clauses), case.catches, run)


def run_checks(
    port: Port,
    checks: Iterable[Check],
    profile: Profile,
    *,
    known: Collection[str] = (),
    save: Callable[[Check, Profile, Failure], str] | None = None,
) -> Iterator[Outcome]:
    """Run each check. Those in `known` must fail; others that do are given to `save`."""
    faults: list[str] = []  # The operation of each fault since the port last gave a reply.
    for check in checks:
        outcome = Outcome(check.id, check.op, check.clauses, "passed")
        try:
            if check.op not in port.operations:
                raise Unsupported("not listed in hello")
            if len(faults) >= 3 * PATIENCE or faults.count(check.op) >= PATIENCE:
                outcome.status, outcome.detail = "not run", "after too many faults in a row"
            else:
                outcome.timing = check.run(port, profile)
                faults.clear()
        except Unsupported as reason:
            outcome.status, outcome.detail = "unsupported", str(reason)
        except Failure as failure:
            expected = check.id in known
            stopped = isinstance(failure.mismatch, Fault) and not expected
            faults = [*faults, check.op] if stopped else []
            outcome.status = "known" if expected else "failed"
            outcome.detail = describe(check, failure)
            outcome.mismatch = (failure.unshrunk or failure).mismatch
            if save and not expected:
                outcome.saved = save(check, profile, failure)
        if outcome.status == "passed" and check.id in known:
            outcome.status, outcome.detail = "failed", "passes now: take it off the known failures"
        yield outcome


def describe(check: Check, failure: Failure) -> str:
    """What went wrong, and with what arguments, in a few lines."""
    given = ", ".join(f"{name} = {_brief(value)}" for name, value in failure.given.items())
    lines = [str(failure.mismatch), f"given {given}"]
    if failure.unshrunk:
        lines.append(f"{failure.unshrunk.sizes}; before that:")
        lines += [f"  {line}" for line in str(failure.unshrunk.mismatch).splitlines()[:3]]
    if failure.earlier:
        before = failure.earlier[-1]
        changed = [name for name, value in failure.given.items() if _differ(value, before[name])]
        lines.append(f"the request before it differed in {', '.join(changed) or 'nothing'}")
    if check.catches:
        lines.append(f"this case catches {check.catches}")
    return "\n".join(lines)


def _brief(value: object) -> object:
    if isinstance(value, np.ndarray):
        return value.tolist() if 0 < value.size <= 40 else f"an array of shape {value.shape}"
    if isinstance(value, Patches) or (isinstance(value, list) and len(value) > 40):
        return f"{len(value)} of them"
    return value


def _differ(value: object, other: object) -> bool:
    return wire.dumps(value) != wire.dumps(other)
