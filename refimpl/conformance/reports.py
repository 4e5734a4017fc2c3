"""A run's outcomes as a verdict, a table for people, JSON, and JUnit XML."""

import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import get_args
from xml.etree import ElementTree

from . import SPEC, Values
from .runner import Outcome, Status
from .steps import WHOLE
from .suite import GROUPS

STATUSES = get_args(Status)
REPORTED = ("id", "op", "clauses", "status", "detail", "saved")
WRONG = ("failed", "not run")


def verdict(outcomes: Sequence[Outcome], required: Collection[str]) -> tuple[bool, str]:
    """Whether the port conforms in the `required` operations and any others that it offers."""
    if wrong := _ops(outcomes, *WRONG):
        first = next(each for each in outcomes if each.op == wrong[0] and each.status in WRONG)
        if wrong[0] in WHOLE and first.detail.startswith("the first step"):
            return False, f"does not conform: in {first.id}, {first.detail.splitlines()[0]}"
        return False, f"does not conform: the first operation that differs is {wrong[0]}"
    if lacking := _lacking(outcomes, required):
        if lacking[0] in WHOLE:
            why = next(each.detail for each in outcomes if each.op == lacking[0] and each.detail)
            return False, f"incomplete: {lacking[0]} unsupported ({why})"
        hint = "to check just what it has, use --partial"
        return False, f"incomplete: {', '.join(lacking)} unsupported; {hint}"
    if not (passed := _ops(outcomes, "passed")):
        return False, "nothing passed"
    known = ", but for its known failures" if _ops(outcomes, "known") else ""
    if len(passed) < len(GROUPS):
        known += f"; the other {len(GROUPS) - len(passed)} were not checked"
    count = "1 operation" if len(passed) == 1 else f"{len(passed)} operations"
    return True, f"conforms to spec {SPEC} in {count}{known}"


def table(outcomes: Sequence[Outcome], conclusion: str) -> str:
    """Each operation's first failure and its shrunk ones, then counts by operation."""
    if not outcomes:
        return _printable(conclusion)
    lines = []
    failed = [outcome for outcome in outcomes if outcome.status == "failed"]
    for op in _ops(outcomes, "failed"):
        first, *others = (outcome for outcome in failed if outcome.op == op)
        shrunk = [each for each in others if each.id.endswith("/generated") or not each.saved]
        for outcome in (first, *shrunk):
            details = outcome.detail.splitlines()
            details += [f"again: --replay {outcome.saved}"] if outcome.saved else []
            lines += [f"FAILED {outcome.id} ({outcome.clauses})", *(f"    {d}" for d in details)]
        if rest := [outcome.id for outcome in others if outcome not in shrunk]:
            lines.append(f"also failed: {', '.join(rest)}")
        lines.append("")
    counts = Counter((outcome.op, outcome.status) for outcome in outcomes)
    times = _times(outcomes)
    heads = [*STATUSES, "port ms", "refimpl ms"]
    lines.append(f"{'operation':23}{'group':9}" + "".join(f"{head:>12}" for head in heads))
    for op in _ops(outcomes, *STATUSES):
        cells = [*(counts[op, status] or "." for status in STATUSES), *times.get(op, "..")]
        lines.append(f"{op:23}{GROUPS[op]:9}" + "".join(f"{cell:>12}" for cell in cells))
    if any(port.startswith("<") for port, _ in times.values()):
        lines.append(
            '\n< includes reading and writing JSON: give "seconds" in replies to leave it out'
        )
    if _ops(outcomes, "not run"):
        lines.append("\nsome checks were not run, after the port failed to reply several times")
    return _printable("\n".join([*lines, "", conclusion]))


def as_json(outcomes: Sequence[Outcome], conforms: bool, conclusion: str) -> str:
    """One object: the verdict, and every check."""
    checks = [_record(outcome) for outcome in outcomes]
    return json.dumps({"spec": SPEC, "conforms": conforms, "verdict": conclusion, "checks": checks})


def as_junit(
    outcomes: Sequence[Outcome], required: Collection[str], conforms: bool, conclusion: str
) -> str:
    """One test suite, with a test case for each check, and a last one for the verdict."""
    lacking = _lacking(outcomes, required)
    status: Status = "passed" if conforms else "failed"
    outcomes = [*outcomes, Outcome("verdict", "conform", "", status, conclusion)]
    tags = {"failed": "failure", "not run": "error", "unsupported": "skipped", "known": "skipped"}
    suite = ElementTree.Element("testsuite", name="refimpl conform", tests=str(len(outcomes)))
    for outcome in outcomes:
        name, text = _printable(outcome.id), _printable(f"{outcome.status}: {outcome.detail}")
        case = ElementTree.SubElement(suite, "testcase", classname=outcome.op, name=name)
        needed = outcome.status == "unsupported" and outcome.op in lacking
        if tag := "error" if needed else tags.get(outcome.status):
            ElementTree.SubElement(case, tag, message=text.partition("\n")[0]).text = text
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"*/{tag}"))))
    return ElementTree.tostring(suite, "unicode")


def _lacking(outcomes: Sequence[Outcome], required: Collection[str]) -> list[str]:
    """Required operations that are unsupported. For whole models, some kinds of file are enough."""
    some_kinds = WHOLE.keys() & _ops(outcomes, "passed")
    return [op for op in _ops(outcomes, "unsupported") if op in required and op not in some_kinds]


def _record(outcome: Outcome) -> Values:
    record = {name: getattr(outcome, name) for name in REPORTED}
    if outcome.timing:
        (seconds, with_json), reference = outcome.timing
        record |= {"seconds": seconds, "with_json": with_json, "reference_seconds": reference}
    return record


def _times(outcomes: Sequence[Outcome]) -> dict[str, tuple[str, str]]:
    """By operation, the port's and the reference's milliseconds over all timed cases."""
    cells = {}
    for op in _ops(outcomes, "passed"):
        if timings := [each.timing for each in outcomes if each.op == op and each.timing]:
            mark = "<" if any(each.port.with_json for each in timings) else ""
            port = sum(each.port.seconds for each in timings)
            reference = sum(each.reference for each in timings)
            cells[op] = f"{mark}{1000 * port:.1f}", f"{1000 * reference:.1f}"
    return cells


def _ops(outcomes: Sequence[Outcome], *statuses: str) -> list[str]:
    """The operations with a check that ended in one of these ways, in the table's order."""
    found = {outcome.op for outcome in outcomes if outcome.status in statuses}
    return [op for op in GROUPS if op in found]


def _printable(text: str) -> str:
    """Escape what a terminal would obey or XML forbids; the port's and users' text may hold it."""
    unsafe = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
    return re.sub(unsafe, lambda found: ascii(found[0])[1:-1], text)
