"""The commands that check a port, and that stand in for one."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from ..conformance import Profile, port, reports, wire
from ..conformance.cases import Case, golden_cases, large_cases, picture_cases
from ..conformance.operations import OPERATIONS, operation_named
from ..conformance.runner import Check, Outcome, check_of, run_checks
from ..files.folders import find_images
from ..files.images import UnreadableImage, read_picture
from ..files.writing import check_writable, replacing
from .output import say

EXAMPLES = 30


def serve(arguments: Namespace) -> None:
    port.serve(port.REFERENCE, sys.stdin.buffer, sys.stdout)


def conform(arguments: Namespace) -> int:
    named = [operation_named(op).name for text in arguments.only or () for op in text.split(",")]
    ops = [op for op in OPERATIONS if op in named or not named]
    required = [op for op in ops if named or OPERATIONS[op].group != "optional"]
    known = _known_failures(arguments.known_failures) if arguments.known_failures else []
    for path in {arguments.json, arguments.junit} - {None, "-"}:
        check_writable(path)

    with ExitStack() as stack:
        if arguments.replay:
            checks = iter([check := _replayed(arguments, stack)])
            required = [check.op]
        elif arguments.inputs:
            checks = _on_pictures(find_images(arguments.inputs).images, ops)
        else:
            checks = _default_checks(arguments, ops, known, stack)
        try:
            program = stack.enter_context(port.Program(arguments.command, arguments.timeout))
        except port.Fault as fault:
            outcomes = [Outcome("hello", ops[0], "the protocol", "failed", str(fault))]
            conforms, conclusion = False, "does not conform: the port did not start"
        else:
            if arguments.partial:
                required = [op for op in ops if op in program.operations]
                checks = (check for check in checks if check.op in required)
            folder = Path(arguments.failures)
            profile: Profile = arguments.profile or "exact"
            outcomes = list(run_checks(program, checks, profile, known=known, failures=folder))
            conforms, conclusion = reports.verdict(outcomes, required)
            conclusion += f" ({len(outcomes)} checks, {profile} profile)"

    for path, text in (
        (arguments.json, reports.as_json(outcomes, conforms, conclusion)),
        (arguments.junit, reports.as_junit(outcomes, required)),
    ):
        if path == "-":
            print(text)
        elif path:
            with replacing(path) as file:
                file.write(text.encode() + b"\n")
    if "-" not in (arguments.json, arguments.junit):
        print(reports.table(outcomes, conclusion))
    return 0 if conforms else 1


def _default_checks(
    arguments: Namespace, ops: list[str], known: list[str], stack: ExitStack
) -> Iterator[Check]:
    """The vectors, then any large cases, then generated ones."""
    checks = [check_of(case) for op in ops for case in golden_cases(op)]
    checks += [check_of(case) for op in ops if arguments.large for case in large_cases(op)]
    count = EXAMPLES if arguments.examples is None else arguments.examples
    try:
        if count:
            from ..testing.checks import no_hypothesis_folder, searches

            stack.enter_context(no_hypothesis_folder())
            checks += [each.check(count, arguments.seed) for op in ops for each in searches(op)]
    except ModuleNotFoundError:
        if arguments.examples:
            raise
        say("running the vectors only: generated cases need Hypothesis, from the extra 'testing'")
    for entry in known:
        if entry not in {check.id for check in checks} and entry.partition("/")[0] in ops:
            say(f"{arguments.known_failures}: this run has no check {entry}")
    return iter(checks)


def _on_pictures(paths: list[str], ops: list[str]) -> Iterator[Check]:
    for path in paths:
        try:
            yield from map(check_of, picture_cases(path, read_picture(path)[0], ops))
        except UnreadableImage as error:
            say(error)


def _replayed(arguments: Namespace, stack: ExitStack) -> Check:
    """The check in a saved failure, which also gives the profile unless an option does."""
    try:
        saved = wire.loads(_text(arguments.replay))
        id, op, args = saved["id"], saved["op"], saved["args"]
        arguments.profile = arguments.profile or saved["profile"]
        if not saved["property"]:
            return check_of(Case.of(id, op, args))
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{arguments.replay} is not a failure saved by conform: {error}") from None
    from ..testing.checks import no_hypothesis_folder, searches

    stack.enter_context(no_hypothesis_folder())
    for search in searches(op):
        if search.id == id:
            return search.replay(args)
    raise ValueError(f"{arguments.replay} is of {id}, which this version does not have")


def _known_failures(path: str) -> list[str]:
    """One ID a line; ``#`` starts a comment."""
    lines = (line.partition("#")[0].strip() for line in _text(path).splitlines())
    entries = [line for line in lines if line]
    for entry in entries:
        if entry.partition("/")[0] not in OPERATIONS or "/" not in entry:
            raise ValueError(f"{path}: {entry!r} is not a check's ID, such as forces/generated")
    return entries


def _text(path: str) -> str:
    data = Path(path).read_bytes()
    return data.decode(json.detect_encoding(data), "replace")
